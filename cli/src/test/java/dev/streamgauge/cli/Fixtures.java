package dev.streamgauge.cli;

import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** Result files in other tools' shapes, with figures that a reader can work out. */
final class Fixtures {
    private Fixtures() {}

    /** vLLM's shape before it counted failures: 100 tokens in and 10 out a request. */
    static String row(String framework, Object rate, int planned, int completed, double perSecond) {
        return Json.toText(Json.object(
                "date",
                "20260101-000000",
                "backend",
                "vllm",
                "model_id",
                "m",
                "num_prompts",
                planned,
                "framework",
                framework,
                "request_rate",
                rate,
                "max_concurrency",
                null,
                "duration",
                completed / perSecond,
                "completed",
                completed,
                "total_input_tokens",
                100 * completed,
                "total_output_tokens",
                10 * completed,
                "request_throughput",
                perSecond,
                "request_goodput:",
                null,
                "output_throughput",
                10 * perSecond,
                "total_token_throughput",
                110 * perSecond,
                "mean_ttft_ms",
                30 * perSecond,
                "median_ttft_ms",
                20 * perSecond,
                "std_ttft_ms",
                1,
                "p99_ttft_ms",
                50 * perSecond,
                "p99.9_ttft_ms",
                60 * perSecond,
                "median_tpot_ms",
                perSecond));
    }

    static String race() {
        return String.join(
                "\n",
                row("red", 2, 100, 100, 2),
                row("red", 8, 100, 100, 4),
                row("red", "inf", 2000, 1500, 4),
                row("blue", 2, 100, 100, 2),
                row("blue", 8, 100, 100, 5),
                row("blue", "inf", 2000, 2000, 7));
    }

    static String table(String outputThroughput) {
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
    static String frontierPoint(int gpus, int concurrency, double tpotSeconds, double perGpu) {
        return Json.toText(Json.object(
                        "hw",
                        "x1",
                        "framework",
                        "red",
                        "model",
                        "m",
                        "tp",
                        gpus,
                        "conc",
                        concurrency,
                        "isl",
                        100,
                        "osl",
                        10,
                        "tput_per_gpu",
                        perGpu,
                        "output_tput_per_gpu",
                        perGpu / 11,
                        "median_tpot",
                        tpotSeconds,
                        "mean_ttft",
                        0.05,
                        "median_intvty",
                        1 / tpotSeconds))
                + "\n";
    }

    /** A checkout has this folder only where the real files have been put beside it. */
    static Path shared(String name) {
        Path file = Path.of("../../shared").resolve(name);
        assumeTrue(Files.exists(file), "the real files are not beside this checkout");
        return file;
    }

    /** A simulated sweep of three loads. */
    static Path sweep(Path folder, int stepMillis) {
        Launcher server = Simulator.create().stepTime(ofMillis(stepMillis), Duration.ofNanos(200_000));
        Runner.of(Stream.of(1, 4, 16)
                        .map(cap -> Scenario.of(
                                        server,
                                        Workload.of(Dataset.random(16, 8))
                                                .requests(2 * cap)
                                                .maxConcurrency(cap))
                                .param("concurrency", cap)
                                .configure(test -> test.metadata("server.gpus", "2")
                                        .observe(run -> result -> run.score(Metric.GPU_POWER, 300 + cap))))
                        .toList())
                .forks(2)
                .warmupIterations(0)
                .iterations(1)
                .out(folder)
                .onProgress(line -> {})
                .run();
        return folder;
    }
}
