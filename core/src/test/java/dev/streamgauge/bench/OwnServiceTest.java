package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.reading.Replay;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.load.ScriptedServer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Benchmarks of a service that the user's own code or framework starts. */
class OwnServiceTest {
    private static final Workload LOAD = Workload.of(Dataset.random(4, 2)).requests(2);

    private static Runner brief(Runner runner) {
        return runner.warmupIterations(0).iterations(1).onProgress(line -> {});
    }

    public static class Injected {
        @Deprecated
        Endpoint endpoint;

        @Param({"1", "2"})
        int users;

        final List<Integer> usersAtSetUp = new ArrayList<>();

        @Setup
        public void note() {
            usersAtSetUp.add(users);
        }

        @Benchmark
        public Scenario chat() {
            return Scenario.of(endpoint, LOAD.maxConcurrency(users));
        }
    }

    @Test
    void anExistingInstanceKeepsItsFieldsAndGetsEachPointsParameters() {
        try (RunningServer server = Simulator.create().start()) {
            Injected test = new Injected();
            test.endpoint = server.endpoint();

            Results results = brief(Runner.on(test)).runAsync().join();

            assertThat(results.points()).hasSize(2).allMatch(Point::isClean);
            assertThat(test.usersAtSetUp).containsExactly(1, 2);
        }
        assertThatThrownBy(() -> Runner.of(Injected.class).run())
                .hasMessageContainingAll("endpoint is null", "Runner.on(this)", "Scenario.at");
    }

    @Fork(3)
    public static class StartedInSetUp {
        RunningServer service;

        @Setup
        public void start() {
            service = Simulator.create().start();
        }

        @TearDown
        public void stop() {
            service.close();
        }

        @Benchmark
        public Scenario chat() {
            return Scenario.at(() -> service.endpoint(), LOAD);
        }
    }

    @Test
    void anEndpointThatSetUpStartsAfreshGetsItsForks() {
        Point point = brief(Runner.of(StartedInSetUp.class)).run().points().get(0);

        assertThat(point.forks()).hasSize(3);
        assertThat(point.isClean()).isTrue();
        assertThat(point.estimate(Metric.OUTPUT_THROUGHPUT).orElseThrow().isWithinOneServer())
                .isFalse();
    }

    @Test
    void aGateLeavesOutTheBaselinesPointsThatAParameterLeftOut(@TempDir Path folder) {
        try (RunningServer server = Simulator.create().start()) {
            Injected test = new Injected();
            test.endpoint = server.endpoint();
            brief(Runner.on(test)).out(folder).run();
            Gate gate = Gate.on(Metric.SUCCESSFUL_REQUESTS, 0);

            assertThat(brief(Runner.on(test))
                            .param("users", "1")
                            .runGated(gate, folder)
                            .passed())
                    .isTrue();
            assertThat(brief(Runner.on(test))
                            .param("users", "1", "3")
                            .runGated(gate, folder)
                            .passed())
                    .isTrue();
        }
    }

    private static Point point(double... forks) {
        return Point.of(
                "p",
                Map.of(),
                Arrays.stream(forks)
                        .mapToObj(millis -> List.of(
                                Summary.of(Scores.of(Map.of(Latency.TTFT.median(), millis)), Map.of(), List.of())))
                        .toList());
    }

    @Test
    void aDifferenceHasWelchsInterval() {
        Difference difference = Comparison.of(point(9, 10, 11), point(39, 40, 41), Latency.TTFT.median())
                .difference();

        assertThat(difference.value()).isEqualTo(30);
        // Student's t for four degrees of freedom is 2.776, and the standard error is the root of two thirds.
        assertThat(difference.error().orElseThrow()).isCloseTo(2.267, within(0.001));
        assertThat(Comparison.of(point(10), point(40), Latency.TTFT.median())
                        .difference()
                        .error())
                .isEmpty();
    }

    @Test
    void aServiceIsComparableWithItsModelWhereItsRepliesAllowThat() throws IOException {
        Workload load = Workload.of(Dataset.random(8, 16))
                .requests(30)
                .maxConcurrency(2)
                .chat()
                .ignoreEos();
        Api ours =
                Api.custom("/ask").bodyTemplate("{\"q\":\"{prompt}\"}").reply(dev.streamgauge.workload.Reply.sseText());
        try (RunningServer model = Simulator.create().start();
                ScriptedServer service =
                        ScriptedServer.all(call -> call.write(Replay.HEAD + Replay.events("a", "b") + "0\r\n\r\n"))) {
            RunResult direct = model.run(load);
            RunResult through = LoadTest.of(service.endpoint().simulatedModel(), load.api(ours))
                    .run();

            Comparison ttft = Comparison.of(direct, through, Latency.TTFT.median());
            assertThat(ttft.findings()).noneMatch(Finding::isWarning);
            assertThat(ttft.difference().error()).isPresent();
            assertThat(Comparison.of(direct, through, Latency.E2EL.median()).findings())
                    .anyMatch(Finding::isWarning);
        }
    }

    @Test
    void aShareIsRefusedAsAPercentile() {
        assertThatThrownBy(() -> Latency.TTFT.percentile(0.99)).hasMessageContaining("99 for p99");
        assertThatThrownBy(() -> Samples.of("x", LongStream.of(1, 2)).percentile(0.999))
                .hasMessageContaining("99.9 for p99.9");
    }
}
