package dev.streamgauge.examples;

import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A server that fails quickly can look fast. This one breaks every tenth reply in its middle, and refuses every
 * twenty-fifth request.
 *
 * <p>Notice that the failures are counted by kind and stay out of the latencies, and that they are still there when
 * the result is saved and loaded again.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example03Failures</pre>
 */
public class Example03Failures {
    public static void main(String[] args) throws IOException {
        Simulator flaky = Simulator.create()
                .fault(Fault.errorEvent().every(10))
                .fault(Fault.httpStatus(429).every(25));
        Workload load = Workload.of(Dataset.random(128, 16)).requests(100).maxConcurrency(16);
        Path file = Files.createTempFile("result", ".json");
        try (RunningServer server = flaky.start()) {
            server.loadTest(load).deadline(Duration.ofMinutes(1)).run().save(file);
        }
        RunResult result = RunResult.load(file);
        Files.delete(file);
        System.out.println(result.failures());
        System.out.println(
                "simulated goodput: " + result.goodput(Goodput.limits().ttft(Duration.ofMillis(500))) + " requests/s");
    }
}
