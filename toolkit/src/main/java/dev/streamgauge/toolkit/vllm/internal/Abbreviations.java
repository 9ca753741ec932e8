package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.toolkit.internal.CommandLines;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Expands abbreviated flags, since Python's argparse accepts any unique prefix of a flag. Only other tools' flags can
 * be abbreviated, so that adding a Streamgauge flag never breaks an existing command.
 */
public final class Abbreviations {
    /** These are the flags of {@code vllm bench serve} 0.36 that Streamgauge supports. */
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

    /**
     * Replaces underscores by dashes and expands abbreviations of vLLM's flags. A flag in {@code exact} is never
     * expanded.
     */
    public static List<String> ofVllm(List<String> words, Set<String> exact) {
        return expand(words, VLLM, exact);
    }

    static List<String> expand(List<String> words, List<String> flags, Set<String> exact) {
        return List.of(CommandLines.withDashes(words)).stream()
                .map(word -> {
                    String typed = word.split("=", 2)[0];
                    if (!typed.matches("--[a-z][\\w-]*") || exact.contains(typed) || flags.contains(typed)) {
                        return word;
                    }
                    List<String> candidates = flags.stream()
                            .filter(flag -> flag.startsWith(typed))
                            .toList();
                    if (candidates.size() > 1) {
                        throw new IllegalArgumentException(
                                typed + " could be " + String.join(" or ", candidates) + "; write it out");
                    }
                    return candidates.isEmpty() ? word : candidates.get(0) + word.substring(typed.length());
                })
                .toList();
    }
}
