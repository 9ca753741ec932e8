package dev.streamgauge.examples;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.result.Metric;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Did tonight's build get slower? This records a baseline, and then holds a slower server to it. In a build, you
 * record with {@code STREAMGAUGE_RECORD=1}.
 *
 * <p>Notice that the gate fails, and that it says in which part of a request the time was lost.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example20Baseline</pre>
 */
public class Example20Baseline {
    public static void main(String[] args) throws IOException {
        Path baseline = Files.createTempDirectory("streamgauge-example").resolve("baseline.json");
        Gate gate = Gate.on(Metric.OUTPUT_THROUGHPUT, 0.05);

        System.setProperty("streamgauge.record", "true");
        runner(10).runGated(gate, baseline);
        System.clearProperty("streamgauge.record");

        System.out.println(runner(100).runGated(gate, baseline));
    }

    private static Runner runner(int stepMillis) {
        Simulator server = Simulator.create().stepTime(Duration.ofMillis(stepMillis), Duration.ZERO);
        Scenario chat = Scenario.of(server, Workload.of(Dataset.random(64, 8)).requests(4))
                .named("chat");
        return Runner.of(List.of(chat)).forks(2).warmupIterations(0).iterations(1);
    }
}
