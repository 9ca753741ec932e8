package dev.streamgauge.examples;

import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.util.Random;
import java.util.concurrent.atomic.DoubleAccumulator;

/**
 * Your prompts, your figures or your way of starting a server may not be built in. A dataset, an observer and a
 * launcher are each one method.
 *
 * <p>Notice that the observer's score is read from the result as any other metric is.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example17OwnParts</pre>
 */
public class Example17OwnParts {
    public static void main(String[] args) {
        Dataset orders = context -> new Random(context.seed())
                .ints(0, 1_000_000)
                .mapToObj(order -> Request.ofText("Where is order " + order + "?", 16))
                .iterator();

        Metric slowestSecond = Metric.lowerIsBetter("slowestSecond", "ms");
        Observer watcher = run -> {
            DoubleAccumulator slowest = new DoubleAccumulator(Math::max, 0);
            run.eachWindow(second -> second.scores().get(Latency.TTFT.mean()).ifPresent(slowest::accumulate));
            return result -> run.score(slowestSecond, slowest.get());
        };

        Launcher ours = () -> {
            RunningServer deployed = Simulator.create().start();
            return RunningServer.of(deployed.endpoint(), deployed::close);
        };

        try (RunningServer server = ours.start()) {
            RunResult result = server.loadTest(Workload.of(orders).requests(20))
                    .observe(watcher)
                    .run();
            System.out.println(
                    "The slowest second: " + result.scores().get(slowestSecond).orElseThrow() + " ms");
        }
    }
}
