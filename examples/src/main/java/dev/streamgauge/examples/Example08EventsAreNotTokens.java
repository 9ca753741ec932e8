package dev.streamgauge.examples;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/** The trap: a server that sends ten tokens an event has ten times the ITL, and is no slower. TPOT is unmoved. */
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
