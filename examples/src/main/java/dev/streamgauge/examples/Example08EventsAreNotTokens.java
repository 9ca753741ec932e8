package dev.streamgauge.examples;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/**
 * A server may send several tokens in one event. The gap between events (ITL) then grows, though the server is no
 * slower.
 *
 * <p>Notice that with ten tokens an event the ITL is ten times as long, that the time per output token (TPOT) hardly
 * moves, and that a finding says so.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example08EventsAreNotTokens</pre>
 */
public class Example08EventsAreNotTokens {
    public static void main(String[] args) {
        for (int interval : new int[] {1, 10}) {
            try (RunningServer server =
                    Simulator.create().streamInterval(interval).start()) {
                RunResult result =
                        server.run(Workload.of(Dataset.random(64, 101)).requests(8));
                System.out.println("simulated, " + interval + " an event: " + result.itl() + "; " + result.tpot());
                result.findings().stream().filter(Finding::isWarning).forEach(System.out::println);
            }
        }
    }
}
