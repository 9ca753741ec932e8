package dev.streamgauge.examples;

import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;

/**
 * A server is sent more requests a second than it can serve, while a cap lets only 8 be in flight. The others wait
 * inside the client, where an ordinary clock does not see them.
 *
 * <p>Notice that the time to first token (TTFT) looks healthy when counted from the send, and is far longer when
 * counted from when each request was due. The finding {@code rate-missed} says so.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example02Overload</pre>
 */
public class Example02Overload {
    public static void main(String[] args) {
        Workload load = Workload.of(Dataset.random(128, 32))
                .requests(100)
                .rate(Rate.poisson(100))
                .maxConcurrency(8);
        try (RunningServer server = Simulator.create().start()) {
            RunResult result = server.run(load);
            System.out.println("simulated p99 TTFT from the send: "
                    + result.ttft().percentile(99).toMillis() + " ms");
            System.out.println("simulated p99 TTFT from when due: "
                    + result.ttftFromDue().percentile(99).toMillis() + " ms");
            result.findings().forEach(System.out::println);
        }
    }
}
