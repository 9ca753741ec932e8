package dev.streamgauge.junit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.reporting.FileEntry;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs small test classes as a user's build would, and looks at how they ended. */
class ServerExtensionTest {
    private static final Workload LOAD = Workload.of(Dataset.random(8, 4)).requests(4);
    private static final List<RunningServer> SEEN = new ArrayList<>();

    @TempDir
    static Path folder;

    private final List<String> outcomes = new ArrayList<>();
    private final Map<String, String> entries = new HashMap<>();
    private final List<Path> files = new ArrayList<>();

    private static Simulator simulator(int ttftMillis) {
        return Simulator.create().fixedTiming(ofMillis(ttftMillis), Duration.ZERO);
    }

    private void execute(boolean failOnSkip, Class<?>... classes) {
        SEEN.clear();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(Arrays.stream(classes)
                                        .map(DiscoverySelectors::selectClass)
                                        .toList())
                                .configurationParameter("streamgauge.failOnSkip", "" + failOnSkip)
                                .configurationParameter("junit.platform.reporting.output.dir", folder.toString())
                                .build(),
                        new TestExecutionListener() {
                            @Override
                            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                                if (test.isTest()) {
                                    outcomes.add(result.getStatus()
                                            + result.getThrowable()
                                                    .map(error -> " " + error.getMessage())
                                                    .orElse(""));
                                }
                            }

                            @Override
                            public void reportingEntryPublished(TestIdentifier test, ReportEntry entry) {
                                entries.putAll(entry.getKeyValuePairs());
                            }

                            @Override
                            public void fileEntryPublished(TestIdentifier test, FileEntry file) {
                                files.add(file.getPath());
                            }
                        });
    }

    static class Owned {
        @RegisterExtension
        static ServerExtension server = ServerExtension.of(simulator(1));

        @RepeatedTest(2)
        void measures(RunningServer running) {
            SEEN.add(running);
            RunResultAssert.assertThat(server.run(LOAD))
                    .hasNoFailures()
                    .allowUndecided()
                    .hasPercentileBelow(Latency.TTFT, 99, ofSeconds(60))
                    .hasOutputThroughputAtLeast(0.1)
                    .hasGoodputAtLeast(Goodput.limits(), 0.01)
                    .hasFinding(Finding.Kind.SIMULATED)
                    .hasNoFinding(Finding.Kind.FAILURES);
        }
    }

    @Test
    void aClassOwnsOneServerAndItsResultsArePublished() throws IOException {
        execute(false, Owned.class);

        assertThat(outcomes).containsExactly("SUCCESSFUL", "SUCCESSFUL");
        assertThat(SEEN.stream().distinct()).singleElement().matches(server -> !server.isAlive());
        assertThat(entries.get("outputThroughput")).endsWith(" tok/s");
        assertThat(RunResult.load(files.get(1)).metadata()).containsEntry("iteration", "1");
    }

    static class SharedFirst {
        @RegisterExtension
        static ServerExtension server = ServerExtension.shared(simulator(1));

        @Test
        void looks(RunningServer running) {
            SEEN.add(running);
        }
    }

    static class SharedSecond {
        @RegisterExtension
        static ServerExtension server = ServerExtension.shared(simulator(1));

        @RepeatedTest(2)
        void losesItsServer(RunningServer running) {
            SEEN.add(running);
            running.close();
        }
    }

    @Test
    void equalLaunchersShareAServerAndADeadOneIsReplaced() {
        execute(false, SharedFirst.class, SharedSecond.class);

        assertThat(SEEN).hasSize(3).noneMatch(RunningServer::isAlive);
        assertThat(SEEN.get(1)).isSameAs(SEEN.get(0)).isNotSameAs(SEEN.get(2));
    }

    static class NoEngine {
        @RegisterExtension
        static ServerExtension server = ServerExtension.of(
                Vllm.serve("m").env("PATH", "/no/folder").logFolder(folder).onProgress(line -> {}));

        @Test
        void measures() {
            server.run(LOAD);
        }
    }

    @Test
    void aMissingEngineSkipsWithTheReasonUnlessSkipsAreFailures() {
        execute(false, NoEngine.class);
        execute(true, NoEngine.class);

        assertThat(outcomes)
                .map(outcome -> outcome.replaceFirst("\\. Install.*", ""))
                .containsExactly(
                        "ABORTED Cannot start vLLM: vllm is not on the PATH",
                        "FAILED Cannot start vLLM: vllm is not on the PATH");
    }

    static class Slower {
        @RegisterExtension
        static ServerExtension server = ServerExtension.of(simulator(100));

        @Test
        void keepsUp() {
            RunResultAssert.assertThat(server.run(LOAD))
                    .hasNoRegressionFrom(folder.resolve("baseline.json"), Latency.TTFT.percentile(0), 0.05);
        }
    }

    @Test
    void aMissingBaselineAndAPlantedSlowdownBothFailATestWithTheFigures() throws IOException {
        execute(false, Slower.class);
        try (RunningServer server = simulator(1).start()) {
            RunResult run = server.run(LOAD);
            // A stated figure, which no run of the slower server can reach however idle the machine is.
            Scores quick = Scores.of(Map.of(Latency.TTFT.percentile(0), 50.0));
            Summary.of(quick, run.metadata(), run.findings()).save(folder.resolve("baseline.json"));
        }
        execute(false, Slower.class);

        assertThat(outcomes.get(0))
                .startsWith("FAILED")
                .contains("There is no baseline at", "STREAMGAUGE_RECORD=1", "result.save");
        assertThat(outcomes.get(1))
                .startsWith("FAILED")
                .containsPattern("ttft.p0: 50.00 ms to \\d{3,}.\\d\\d ms")
                .contains("Serving Benchmark Result");
    }

    @Test
    void everyAssertionCanFailAndShowsItsFigure() {
        RunResultAssert run;
        try (RunningServer server = simulator(5).fault(Fault.empty().every(4)).start()) {
            run = RunResultAssert.assertThat(server.run(LOAD)).hasFailureRateAtMost(0.25);
        }

        assertThatThrownBy(run::hasNoFailures).hasMessageContaining("1 of 4 failed {empty=1}");
        try (RunningServer server = simulator(1).fault(Fault.stall().every(4)).start()) {
            RunResultAssert cut = RunResultAssert.assertThat(
                    server.loadTest(LOAD).deadline(ofMillis(500)).run());
            assertThatThrownBy(() -> cut.hasOutputThroughputAtLeast(0)).hasMessageContaining("the run is incomplete");
        }
        assertThatThrownBy(run::hasNoWarnings).hasMessageContaining("failures");
        assertThatThrownBy(() -> run.hasPercentileBelow(Latency.TTFT, 99, ofMillis(5)))
                .hasMessageStartingWith("Expected ttft.p99 below 5 ms, but it missed ");
        assertThatThrownBy(() -> run.hasPercentileBelow(Latency.TTFT, 0.99, ofSeconds(60)))
                .hasMessageContaining("99 for p99");
        assertThatThrownBy(() -> run.hasOutputThroughputAtLeast(1e9)).hasMessageContaining("at least 1000000000 tok/s");
        assertThatThrownBy(() -> run.hasGoodputAtLeast(Goodput.limits().ttft(ofMillis(1)), 1))
                .hasMessageContaining("0.00 req/s");
        assertThatThrownBy(() -> run.hasAtMost(Metric.GPU_POWER, 700)).hasMessageContaining("no such figure");
        assertThatThrownBy(() -> run.hasFinding(Finding.Kind.RESENT)).hasMessageContaining("the finding resent");
        assertThatThrownBy(() -> run.hasNoFinding(Finding.Kind.FAILURES)).hasMessageContaining("no finding failures");
    }
}
