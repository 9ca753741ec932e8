package dev.streamgauge.cli;

import static java.time.Duration.ofMillis;

import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.ResultFixtures;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** The toolkit's result files, and a sweep of our own. */
final class Fixtures extends ResultFixtures {
    private Fixtures() {}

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
                .forks(3)
                .warmupIterations(0)
                .iterations(1)
                .out(folder)
                .onProgress(line -> {})
                .run();
        return folder;
    }
}
