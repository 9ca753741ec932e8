package dev.streamgauge.examples;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.bench.Search;
import dev.streamgauge.result.Latency;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How many GPUs does a demand of 5,000 requests a second need, and what do they cost? This searches for the highest
 * rate that one replica keeps up, and divides the demand by it.
 *
 * <p>Notice that the count of GPUs comes from a rate that was measured and passed, and not from an extrapolation.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example15Capacity</pre>
 */
public class Example15Capacity {
    public static void main(String[] args) throws IOException {
        // Sixteen sequences of about 90 ms each cannot be more than 180 requests a second.
        Scenario replica = Scenario.of(
                Simulator.create().maxNumSeqs(16),
                Workload.of(Dataset.random(64, 20)).requests(50));
        Path out = Files.createTempDirectory("streamgauge-example");
        System.out.println(Search.rate(70, 560)
                .slo(Latency.TTFT.percentile(90), 250)
                .precision(0.3)
                .budgetRequests(6000)
                .run(replica, out));

        Capacity fleet = Capacity.of(Results.load(out)).demand(5000).gpus(1).gpuPrice(3.60);
        fleet.options().stream().findFirst().ifPresent(System.out::println);
    }
}
