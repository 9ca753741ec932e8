package dev.streamgauge.examples;

import static dev.streamgauge.junit.RunResultAssert.assertThat;

import dev.streamgauge.junit.ServerExtension;
import dev.streamgauge.result.Latency;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A build can hold a server to a latency. The extension starts the server once for the class. With a real launcher in
 * place of the simulator, the test is skipped on a machine without the engine, unless the variable {@code CI} is set.
 *
 * <p>Notice that the test sends 500 requests, because fewer could not show that a 99th percentile is within its limit.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am test -Dquick -Dtest=Example11PerformanceTest -Dsurefire.failIfNoSpecifiedTests=false</pre>
 */
class Example11PerformanceTest {
    @RegisterExtension
    static ServerExtension server = ServerExtension.of(Simulator.create());

    @Test
    void staysInteractive() {
        // A p99 takes at least 459 requests to show.
        Workload load = Workload.of(Dataset.random(256, 32)).requests(500).maxConcurrency(64);

        assertThat(server.run(load)).hasNoFailures().hasPercentileBelow(Latency.TTFT, 99, Duration.ofSeconds(10));
    }
}
