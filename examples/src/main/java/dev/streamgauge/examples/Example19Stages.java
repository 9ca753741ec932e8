package dev.streamgauge.examples;

import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.time.Duration;

/**
 * Does a server recover from a spike? This sends one between two calm stages.
 *
 * <p>Notice that each stage has figures of its own, and that the third stage's slowest requests still wait behind the
 * spike.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example19Stages</pre>
 */
public class Example19Stages {
    public static void main(String[] args) {
        Workload spike = Workload.of(Dataset.random(64, 16))
                .stage(Duration.ofSeconds(1), Rate.poisson(20))
                .stage(Duration.ofSeconds(1), Rate.poisson(150))
                .stage(Duration.ofSeconds(2), Rate.poisson(20));
        try (RunningServer server = Simulator.create().maxNumSeqs(8).start()) {
            server.run(spike).stages().forEach(stage -> System.out.println("stage: " + stage.ttft()));
        }
    }
}
