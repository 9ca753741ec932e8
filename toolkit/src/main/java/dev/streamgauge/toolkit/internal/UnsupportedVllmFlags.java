package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.setting.SettingValues;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The flags and values of {@code vllm bench serve} that we do not take, each with the nearest thing that we have. */
public final class UnsupportedVllmFlags {
    private static final Map<String, String> NEAREST = new LinkedHashMap<>();

    static {
        String download = "download it, and use --dataset-name hf or custom";
        NEAREST.put("--(speed-bench|spec-bench|bfcl|blazedit)-.*|--dataset-name (speed[-_]bench|spec_bench)", download);
        NEAREST.put(
                "--asr-.*|--dataset-name custom_audio|--backend openai-audio",
                "no audio is sent; --dataset-name custom sends whole chat requests, with any parts");
        NEAREST.put("--dataset-name burstgpt", "use --trace FILE, which keeps its times");
        NEAREST.put(
                "--backend (vllm-pooling|(openai|infinity)-embeddings.+|infinity-embeddings)",
                "use openai-embeddings, with --endpoint for another route");
        NEAREST.put("--backend (vllm-systemone|openai-decisions)", "the nearest is vllm-rerank");
        NEAREST.put("--no-reranker", "use --backend openai-embeddings with --random-batch-size");
        NEAREST.put(
                "--random-cache-(hit-fraction|ratio)",
                "use --random-prefix-len, in one part of a --mix for a share of the requests");
        NEAREST.put("--plot-timeline|--timeline-itl-thresholds", "use --out DIR, and then report DIR -o report.html");
        NEAREST.put("--plot-dataset-stats", "use describe FILE -o page.html");
        NEAREST.put("--probe-request-rate", "add a part, as in --mix probe='--request-rate 1 --random-output-len 1'");
        NEAREST.put("--profile-(batch-threshold|duration)", "use --profile, with a short --duration");
        NEAREST.put("--use-beam-search", "use --extra-body '{\"use_beam_search\": true}'");
        NEAREST.put(
                "--steady-state-.*|--no-steady-state",
                "leave it out: the steady state is always found, from the latencies, and shown beside the whole run's figures");
    }

    private UnsupportedVllmFlags() {}

    static Optional<String> nearest(String flag) {
        return NEAREST.entrySet().stream()
                .filter(entry -> flag.matches(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Refuses a dataset or a backend that only vLLM has. */
    public static void requireTaken(String flag, String value) {
        if (!flag.matches("--(dataset-name|backend)")) {
            return;
        }
        nearest(flag + " " + value).ifPresent(instead -> {
            throw SettingValues.bad(flag, value, "Streamgauge does not have that: " + instead);
        });
    }
}
