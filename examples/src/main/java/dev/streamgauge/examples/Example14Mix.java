package dev.streamgauge.examples;

import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.time.Duration;

/**
 * What does a batch job do to the users who chat on the same server? A mix sends both workloads at once.
 *
 * <p>Notice that each part has figures of its own, and that the chat's time to first token is longer beside the batch
 * job.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example14Mix</pre>
 */
public class Example14Mix {
    public static void main(String[] args) {
        Workload chat = Workload.of(Dataset.random(200, 16)).rate(Rate.poisson(50));
        Workload batch = Workload.of(Dataset.random(8000, 8)).maxConcurrency(4);
        Workload both = Workload.mix().add("chat", chat).add("batch", batch).build();
        try (RunningServer server = Simulator.create().start()) {
            Duration time = Duration.ofSeconds(2);
            System.out.println(
                    "simulated, chat alone: " + server.run(chat.duration(time)).ttft());
            System.out.println("simulated, beside the batch: "
                    + server.run(both.duration(time)).part("chat").ttft());
        }
    }
}
