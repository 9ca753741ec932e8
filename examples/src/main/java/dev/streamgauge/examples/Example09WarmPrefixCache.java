package dev.streamgauge.examples;

import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/**
 * A test with a stated seed sends the same prompts each time that it runs, and a server keeps the prompts that it has
 * seen.
 *
 * <p>Notice that the second run's time to first token is far shorter and has the finding {@code prefix-cache}, and
 * that the next iteration has fresh prompts again.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example09WarmPrefixCache</pre>
 */
public class Example09WarmPrefixCache {
    public static void main(String[] args) {
        Workload load = Workload.of(Dataset.random(8192, 4))
                .requests(8)
                .maxConcurrency(1)
                .seed(1);
        try (RunningServer server = Simulator.create().prefixCaching(true).start()) {
            LoadTest test = LoadTest.of(server.endpoint(), load);
            show("first run", test.run());
            show("same prompts", test.run());
            show("next iteration", test.iteration(1).run());
        }
    }

    private static void show(String label, RunResult result) {
        System.out.println("simulated, " + label + ": " + result.ttft()
                + (result.has(Finding.Kind.PREFIX_CACHE) ? " [prefix-cache]" : ""));
    }
}
