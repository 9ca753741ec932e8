package dev.streamgauge.examples;

import dev.streamgauge.bench.Search;
import dev.streamgauge.result.Latency;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/** Finds the most users that a server can take while 9 in 10 see a token within a quarter of a second. */
public class Example10Search {
    public static void main(String[] args) {
        Search search = Search.concurrency(
                        8, 512, users -> Workload.of(Dataset.random(64, 100)).requests(users))
                .slo(Latency.TTFT.percentile(90), 250)
                .precision(0.2);
        try (RunningServer server = Simulator.create().maxNumSeqs(48).start()) {
            System.out.println(search.run(server));
        }
    }
}
