package dev.streamgauge.examples;

import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.time.Duration;

/**
 * More users are nearly free until their conversations outgrow the server's KV cache. Then every turn pays for its
 * whole history.
 *
 * <p>Notice that with 32 users the share of cached input falls far below the ideal, and that the sixth turn's time to
 * first token jumps.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example13CacheCliff</pre>
 */
public class Example13CacheCliff {
    public static void main(String[] args) {
        Dataset chats = Dataset.conversations(Dataset.random(1000, 16), 6).thinkTime(Duration.ofMillis(100));
        for (int users : new int[] {4, 8, 32}) {
            try (RunningServer server =
                    Simulator.create().prefixCaching(true).kvCacheTokens(50_000).start()) {
                RunResult result = server.run(Workload.of(chats).requests(users).maxConcurrency(users));
                System.out.printf(
                        "simulated, %2d users: %2.0f%% cached of an ideal %2.0f%%; at turn 6, %s%n",
                        users,
                        100 * result.scores().get(Metric.CACHE_HIT_RATE).orElseThrow(),
                        100 * result.scores().get(Metric.IDEAL_CACHE_HIT_RATE).orElseThrow(),
                        result.turn(6).ttft());
            }
        }
    }
}
