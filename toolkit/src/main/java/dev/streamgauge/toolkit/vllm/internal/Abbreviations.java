package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.toolkit.internal.CommandLines;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Python takes any start of a flag that fits no other. Only the other tools' flags can be shortened, so that a flag of ours can
 * be added without breaking anyone's command.
 */
public final class Abbreviations {
    /** Those of {@code vllm bench serve} 0.36 that we take. */
    private static final List<String> VLLM = flags("""
            append-result backend base-url burstiness chat-template-kwargs custom-ensure-client-side-data custom-output-len
            dataset-name dataset-path disable-shuffle disable-tqdm enable-multimodal-chat endpoint extra-body
            frequency-penalty goodput header hf-name hf-output-len hf-split hf-subset host ignore-eos input-len insecure
            label logprobs lora-assignment lora-modules max-concurrency metadata metric-percentiles min-p model
            no-oversample no-stream num-prompts num-warmups output-len percentile-metrics port prefix-repetition-num-prefixes
            prefix-repetition-output-len prefix-repetition-prefix-len prefix-repetition-suffix-len presence-penalty profile
            ramp-up-end-rps ramp-up-start-rps ramp-up-strategy random-batch-size random-input-len
            random-mm-base-items-per-request random-mm-bucket-config random-mm-limit-mm-per-prompt
            random-mm-num-mm-items-range-ratio random-output-len random-prefix-len random-range-ratio
            ready-check-timeout-sec repetition-penalty request-id-prefix request-rate result-dir result-filename
            save-detailed save-result seed self-timed served-model-name sharegpt-output-len skip-chat-template
            skip-tokenizer-init temperature timed-trace-chunk-hash-size timed-trace-label-hash-ids
            timed-trace-label-input-length timed-trace-label-output-length timed-trace-label-timestamp
            timed-trace-sec-multiplier tokenizer tokenizer-mode top-k top-p trust-remote-code""");

    private Abbreviations() {}

    static List<String> flags(String names) {
        return Stream.of(names.split("\\s+")).map("--"::concat).toList();
    }

    /** With dashes for underscores, and vLLM's flags written out. A flag in {@code whole} stays as it is. */
    public static List<String> ofVllm(List<String> words, Set<String> whole) {
        return writtenOut(words, VLLM, whole);
    }

    static List<String> writtenOut(List<String> words, List<String> flags, Set<String> whole) {
        return List.of(CommandLines.withDashes(words)).stream()
                .map(word -> {
                    String typed = word.split("=", 2)[0];
                    if (!typed.matches("--[a-z][\\w-]*") || whole.contains(typed) || flags.contains(typed)) {
                        return word;
                    }
                    List<String> fitting = flags.stream()
                            .filter(flag -> flag.startsWith(typed))
                            .toList();
                    if (fitting.size() > 1) {
                        throw new IllegalArgumentException(
                                typed + " could be " + String.join(" or ", fitting) + "; write it out");
                    }
                    return fitting.isEmpty() ? word : fitting.get(0) + word.substring(typed.length());
                })
                .toList();
    }
}
