package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.setting.SettingValues;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Lists the flags and values of {@code vllm bench serve} that Streamgauge does not support, each with the alternative
 * that its error message suggests.
 */
public final class UnsupportedVllmFlags {
    private static final Map<String, String> ALTERNATIVES = new LinkedHashMap<>();

    static {
        String download = "download it, and use --dataset-name hf or custom";
        ALTERNATIVES.put(
                "--(speed-bench|spec-bench|bfcl|blazedit)-.*|--dataset-name (speed[-_]bench|spec_bench)", download);
        ALTERNATIVES.put(
                "--asr-.*|--dataset-name custom_audio|--backend openai-audio",
                "no audio is sent; --dataset-name custom sends whole chat requests, with any parts");
        ALTERNATIVES.put("--dataset-name burstgpt", "use --trace FILE, which keeps its times");
        ALTERNATIVES.put(
                "--backend (vllm-pooling|(openai|infinity)-embeddings.+|infinity-embeddings)",
                "use openai-embeddings, with --endpoint for another route");
        ALTERNATIVES.put("--backend (vllm-systemone|openai-decisions)", "the nearest is vllm-rerank");
        ALTERNATIVES.put("--no-reranker", "use --backend openai-embeddings with --random-batch-size");
        ALTERNATIVES.put(
                "--random-cache-(hit-fraction|ratio)",
                "use --random-prefix-len, in one part of a --mix for a share of the requests");
        ALTERNATIVES.put(
                "--plot-timeline|--timeline-itl-thresholds", "use --out DIR, and then report DIR -o report.html");
        ALTERNATIVES.put("--plot-dataset-stats", "use describe FILE -o page.html");
        ALTERNATIVES.put(
                "--probe-request-rate", "add a part, as in --mix probe='--request-rate 1 --random-output-len 1'");
        ALTERNATIVES.put("--profile-(batch-threshold|duration)", "use --profile, with a short --duration");
        ALTERNATIVES.put("--use-beam-search", "use --extra-body '{\"use_beam_search\": true}'");
        ALTERNATIVES.put(
                "--steady-state-.*|--no-steady-state",
                "leave it out: the steady state is always found, from the latencies, and shown beside the whole run's figures");
    }

    private UnsupportedVllmFlags() {}

    static Optional<String> alternativeTo(String flag) {
        return ALTERNATIVES.entrySet().stream()
                .filter(entry -> flag.matches(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Refuses a dataset or a backend that only vLLM has. */
    public static void requireSupported(String flag, String value) {
        if (!flag.matches("--(dataset-name|backend)")) {
            return;
        }
        alternativeTo(flag + " " + value).ifPresent(instead -> {
            throw SettingValues.bad(flag, value, "Streamgauge does not have that: " + instead);
        });
    }
}
