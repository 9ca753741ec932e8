package dev.streamgauge.examples;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * Two servers that are the same never measure the same, so one run a side always seems to find a winner. This compares
 * a server with itself.
 *
 * <p>Notice that the comparison of single runs shows a change but refuses to call it better or worse, and that five
 * forks a side give an interval.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example07SingleRunAb</pre>
 */
public class Example07SingleRunAb {
    /** Like a real engine, it comes up a little faster or slower each time it is started. */
    static Launcher unsteady(Random luck) {
        return () -> Simulator.create()
                .stepTime(Duration.ofNanos(luck.nextLong(9_500_000, 10_500_000)), Duration.ZERO)
                .start();
    }

    public static void main(String[] args) {
        Random luck = new Random(3);
        Workload load = Workload.of(Dataset.random(64, 32)).requests(8);

        Runner runner = Runner.of(List.of(
                        Scenario.of(unsteady(luck), load).named("A"),
                        Scenario.of(unsteady(luck), load).named("B")))
                .warmupIterations(0)
                .iterations(1)
                .onProgress(line -> {});

        for (int forks : new int[] {1, 5}) {
            Results results = runner.forks(forks).run();
            System.out.println("simulated, forks=" + forks + ": "
                    + Comparison.of(results.point("A"), results.point("B"), Metric.OUTPUT_THROUGHPUT));
        }
    }
}
