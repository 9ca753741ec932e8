package dev.streamgauge.examples;

import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/**
 * How fast is a server? This measures the built-in simulator with 32 users, each of whom sends a request as soon as
 * the last one ends.
 *
 * <p>Notice that the table is the one that {@code vllm bench serve} prints, and that a note says that the figures are
 * simulated.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example01FirstRun</pre>
 */
public class Example01FirstRun {
    public static void main(String[] args) {
        Workload load = Workload.of(Dataset.random(1024, 128))
                .requests(128)
                .maxConcurrency(32)
                .ignoreEos();
        try (RunningServer server = Simulator.create().start()) {
            RunResult result = server.run(load);
            System.out.println(result);
            System.out.println("p99 TTFT: " + result.ttft().percentile(99).toMillis() + " ms");
        }
    }
}
