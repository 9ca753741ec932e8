package dev.streamgauge.toolkit;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.streamgauge.internal.Json;
import java.nio.file.Path;

/** Result files in other tools' shapes, with figures that a reader can work out. */
public class ResultFixtures {
    protected ResultFixtures() {}

    /** vLLM's shape before it counted failures: 100 tokens in and 10 out a request. */
    public static String row(String framework, Object rate, int planned, int completed, double perSecond) {
        return Json.toText(Json.object()
                .with("date", "20260101-000000")
                .with("backend", "vllm")
                .with("model_id", "m")
                .with("num_prompts", planned)
                .with("framework", framework)
                .with("request_rate", rate)
                .with("max_concurrency", null)
                .with("duration", completed / perSecond)
                .with("completed", completed)
                .with("total_input_tokens", 100 * completed)
                .with("total_output_tokens", 10 * completed)
                .with("request_throughput", perSecond)
                .with("request_goodput:", null)
                .with("output_throughput", 10 * perSecond)
                .with("total_token_throughput", 110 * perSecond)
                .with("mean_ttft_ms", 30 * perSecond)
                .with("median_ttft_ms", 20 * perSecond)
                .with("std_ttft_ms", 1)
                .with("p99_ttft_ms", 50 * perSecond)
                .with("p99.9_ttft_ms", 60 * perSecond)
                .with("median_tpot_ms", perSecond));
    }

    public static String race() {
        return String.join(
                "\n",
                row("red", 2, 100, 100, 2),
                row("red", 8, 100, 100, 4),
                row("red", "inf", 2000, 1500, 4),
                row("blue", 2, 100, 100, 2),
                row("blue", 8, 100, 100, 5),
                row("blue", "inf", 2000, 2000, 7));
    }

    public static String table(String outputThroughput) {
        return """
                ============ Serving Benchmark Result ============
                Successful requests:                     40
                Failed requests:                         0
                Maximum request concurrency:             8
                Total input tokens:                      4000
                Total generated tokens:                  400
                Request throughput (req/s):              4.00
                Output token throughput (tok/s):         %s
                Peak output token throughput (tok/s):    999.00
                Total Token throughput (tok/s):          440.00
                ---------------Time to First Token----------------
                Mean TTFT (ms):                          31.50
                Median TTFT (ms):                        30.00
                P99 TTFT (ms):                           75.25
                ==================================================
                """.formatted(outputThroughput);
    }

    /** InferenceX's processed form, whose latencies are in seconds. */
    public static String frontierPoint(int gpus, int concurrency, double tpotSeconds, double perGpu) {
        return Json.toText(Json.object()
                        .with("hw", "x1")
                        .with("framework", "red")
                        .with("model", "m")
                        .with("tp", gpus)
                        .with("conc", concurrency)
                        .with("isl", 100)
                        .with("osl", 10)
                        .with("tput_per_gpu", perGpu)
                        .with("output_tput_per_gpu", perGpu / 11)
                        .with("median_tpot", tpotSeconds)
                        .with("mean_ttft", 0.05)
                        .with("median_intvty", 1 / tpotSeconds))
                + "\n";
    }

    /** A file that another tool really wrote. Such files belong to their makers, so the checkout holds none. */
    public static Path real(String name) {
        String folder = System.getenv("STREAMGAUGE_REAL_FILES");
        if (folder == null) {
            String why =
                    "Skipping a test that reads " + name + ": set STREAMGAUGE_REAL_FILES to the folder of real files";
            // Maven shows what a test prints, but not why one was skipped.
            System.err.println(why);
            abort(why);
        }
        return Path.of(folder, name);
    }
}
