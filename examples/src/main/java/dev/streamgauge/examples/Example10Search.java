package dev.streamgauge.examples;

import dev.streamgauge.bench.Search;
import dev.streamgauge.result.Latency;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/**
 * How many users can a server take while 9 in 10 see their first token within a quarter of a second? A search doubles
 * the load until that fails, and then narrows in.
 *
 * <p>Notice that the answer is near the server's 48 sequences, and that it says how many requests showed it.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example10Search</pre>
 */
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
