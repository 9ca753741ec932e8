package dev.streamgauge.bench;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DESCRIPTION;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.ResultsData;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.sim.Simulator;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final Gate GATE = Gate.on(Metric.OUTPUT_THROUGHPUT, 0.05);

    private static final AtomicLong STARTS = new AtomicLong();

    /** One second in which a request gave this many tokens. */
    private static RunResult run(int tokens, boolean complete, boolean alsoAFailure, String dataset) {
        RequestRow good = new RequestRow();
        good.outputTokens = tokens;
        RequestRow bad = new RequestRow();
        bad.failure = new FailureRow(FailureKind.EMPTY, "empty");
        return new MeasuredRun(RunData.of(
                        Instant.ofEpochSecond(STARTS.incrementAndGet()),
                        complete,
                        new Window(
                                0,
                                1_000_000_000,
                                alsoAFailure ? List.of(good, bad) : List.of(good),
                                Window.EMPTY.itl(),
                                PerSecond.NONE,
                                Map.of()),
                        RunPlan.ofWorkload(Settings.of(DATASET_DESCRIPTION, dataset)))
                .plus(Map.of(), Map.of(), List.of()));
    }

    private static Point point(String name, int... tokensByFork) {
        return Point.of(
                name,
                Map.of(),
                Arrays.stream(tokensByFork)
                        .mapToObj(tokens -> List.of(run(tokens, true, false, "d")))
                        .toList());
    }

    private static Results results(Point... points) {
        return new ResultsData(List.of(points), ResultsData.DEFAULT_METRICS);
    }

    @Test
    void aLossOfExactlyTheAllowancePassesAndARunOfOneRequestDecidesNothing() {
        assertThat(GATE.check(point("a", 1000, 1000, 1000), point("a", 950, 950, 950))
                        .passed())
                .isTrue();
        assertThatThrownBy(GATE.check(point("a", 1000, 1000, 1000), point("a", 949, 949, 949))::require)
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("FAIL a", "-5.1%");
        assertThat(GATE.check(point("a", 1000), point("a", 1000)).isUndecided()).isTrue();
    }

    @Test
    void whatItCannotVouchForFails() {
        Point good = point("a", 1000);
        Map<Gate.Outcome, String> reports = Map.of(
                GATE.check(results(), results()),
                "judged nothing",
                GATE.check(results(good, point("b", 1)), results(good)),
                "b did not run",
                GATE.check(good, new PointData("a", Map.of(), List.of(), Unfinished.failed("no GPU"), List.of())),
                "because it failed: no GPU",
                GATE.check(good, Point.of(run(1000, false, false, "d"))),
                "a run is incomplete",
                GATE.check(good, Point.of(run(1000, true, true, "d"))),
                "had 1 failed request",
                GATE.check(good, Point.of(run(1000, true, false, "e"))),
                "dataset-description is d against e",
                GATE.check(good, good),
                "the very same runs",
                GATE.check(point("a", 0), good),
                "is zero");

        assertThat(GATE.check(results(point("a", 1000, 1001)), results(point("a", 1000, 1001)))
                        .passed())
                .isTrue();
        reports.forEach((report, words) -> assertThatThrownBy(report::require).hasMessageContaining(words));
        assertThatThrownBy(() -> Gate.on(Metric.OUTPUT_THROUGHPUT, 5)).hasMessageContaining("0.05 for 5%");
    }

    @Test
    void aPlantedSlowdownOnTheSimulatorIsCalledWorse() {
        List<Scenario> sides = Stream.of(1, 600)
                .map(millis -> Scenario.of(
                                Simulator.create().fixedTiming(ofMillis(millis), Duration.ZERO), RunnerTest.LOAD)
                        .param("ttft", millis))
                .toList();
        Results results = Runner.of(sides)
                .forks(4)
                .warmupIterations(0)
                .iterations(1)
                .onProgress(line -> {})
                .run();

        assertThat(Comparison.of(results.point("ttft=1"), results.point("ttft=600"), Latency.TTFT.percentile(0))
                        .verdict())
                .isEqualTo(Verdict.WORSE);
    }

    @Test
    void beyondNoiseOnlyAChangeThatIsBothLargeAndClearFails() {
        Gate calm = GATE.beyondNoise(8);

        assertThat(calm.check(point("a", 800, 1200), point("a", 700, 1100)).isUndecided())
                .isTrue();
        assertThat(calm.check(point("a", 999, 1001), point("a", 969, 971)).passed())
                .isTrue();
        assertThat(calm.check(point("a", 999, 1001), point("a", 899, 901)).toString())
                .contains("FAIL", "10.0% worse");
    }

    @Test
    void theForksThatAreNeededFollowFromTheAllowance() {
        Point noisy = point("a", 950, 1000, 1050);

        assertThat(GATE.check(noisy, point("a", 951, 1001, 1051)).toString()).containsPattern("About 1?\\d forks");
        assertThat(Gate.on(Metric.OUTPUT_THROUGHPUT, 0.5)
                        .check(noisy, point("a", 951, 1001, 1051))
                        .toString())
                .doesNotContain("forks");
    }
}
