import dev.streamgauge.bench.*;
import dev.streamgauge.junit.BenchmarkTests;
import dev.streamgauge.result.Metric;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.*;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;

public class ServingTest {
    @Param({"1", "16"})
    int users;

    @Benchmark
    public Scenario chat() {
        Simulator server = Simulator.create().stepTime(Duration.ofMillis(20), Duration.ZERO);
        return Scenario.of(
                server, Workload.of(Dataset.random(256, 16)).requests(users).maxConcurrency(users));
    }

    @TestFactory
    Stream<DynamicTest> isNoSlower() {
        Gate gate = Gate.on(Metric.OUTPUT_THROUGHPUT, 0.05).beyondNoise(8);
        return BenchmarkTests.of(Runner.of(ServingTest.class), gate, Path.of("baseline.json"));
    }
}
