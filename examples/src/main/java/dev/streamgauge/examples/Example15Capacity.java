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

/** Finds the rate at which a small server misses its objective, and from that the GPUs and the price for a demand. */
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
