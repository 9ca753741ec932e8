package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.DatasetSettings.INPUT_LENGTH;
import static dev.streamgauge.internal.plan.DatasetSettings.PREFIX_TOKENS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Status;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.junit.RunResultAssert;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test is a case in which a verdict from the bare figure would be wrong. */
class EvidenceTest {
    private static final Metric P99 = Latency.TTFT.percentile(99);
    private static final Metric SPEED = Metric.OUTPUT_THROUGHPUT;
    private static final Gate GATE = Gate.on(SPEED, 0.05);

    @TempDir
    Path folder;

    private static MadeUpRun good() {
        return new MadeUpRun(1000, 10, i -> 100 + i % 7);
    }

    private static Status statusOf(Gate.Outcome outcome) {
        return outcome.passed() ? Status.PASS : outcome.isUndecided() ? Status.UNDECIDED : Status.FAIL;
    }

    private static Status judged(MadeUpRun run, Metric metric, double worst) {
        return statusOf(run.objective(metric, worst).point().judge());
    }

    private static Point forks(String name, double... throughputs) {
        return Point.of(
                name,
                Map.of(),
                Arrays.stream(throughputs)
                        .mapToObj(each -> List.of(Summary.of(Scores.of(Map.of(SPEED, each)), Map.of(), List.of())))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0, UNDECIDED",
        "10, 0, UNDECIDED",
        "458, 0, UNDECIDED",
        "459, 0, PASS",
        "661, 1, UNDECIDED",
        "700, 1, PASS",
        "1000, 12, UNDECIDED",
        "1000, 40, FAIL"
    })
    void aPercentileTakesTheRequestsThatMlperfAsksFor(int requests, int over, Status status) {
        IntToDoubleFunction ttft = i -> over > 0 && i % (requests / over) == 20 ? 900 : 100;

        assertThat(judged(new MadeUpRun(requests, 1, ttft), P99, 500)).isEqualTo(status);
    }

    @Test
    void anUndecidedVerdictSaysHowManyRequestsWouldDecideItAndMayBeAllowed() {
        RunResult run = new MadeUpRun(100, 10, i -> 100).objective(P99, 500).run();

        assertThat(Point.of(run).judge().toString()).contains("459 requests");
        assertThatThrownBy(() -> RunResultAssert.assertThat(run).hasAtMost(P99, 500))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("459 requests");
        RunResultAssert.assertThat(run).allowUndecided().hasAtMost(P99, 500);
        assertThatThrownBy(
                        () -> RunResultAssert.assertThat(run).allowUndecided().hasAtMost(P99, 50))
                .isInstanceOf(AssertionError.class);
    }

    @Test
    void slowRequestsInOneClusterCountForLessThanTheSameNumberApart() {
        assertThat(judged(new MadeUpRun(3000, 10, i -> i % 300 == 150 ? 900 : 100), P99, 500))
                .isEqualTo(Status.PASS);
        assertThat(judged(new MadeUpRun(3000, 10, i -> i >= 1500 && i < 1510 ? 900 : 100), P99, 500))
                .isEqualTo(Status.UNDECIDED);
    }

    @Test
    void percentilesArePooledOverRuns() {
        List<List<RunResult>> forks = Stream.of(good(), good(), new MadeUpRun(1000, 10, i -> i % 10 < 3 ? 1200 : 100))
                .map(run -> List.of(run.objective(P99, 500).run()))
                .toList();
        Point point = Point.of("pooled", Map.of(), forks);

        assertThat(point.estimate(P99).orElseThrow().mean()).isEqualTo(1200);
        assertThat(statusOf(point.judge())).isEqualTo(Status.FAIL);
    }

    @Test
    void theIntervalOfAPercentileOfFewRequestsCoversTheTrueOne() {
        Random random = new Random(1);
        long covered = IntStream.range(0, 100)
                .filter(trial -> {
                    List<List<RunResult>> forks = Stream.generate(() ->
                                    List.of(new MadeUpRun(32, 10, i -> 100 * Math.exp(0.3 * random.nextGaussian()))
                                            .run()))
                            .limit(3)
                            .toList();
                    Estimate p99 =
                            Point.of("few", Map.of(), forks).estimate(P99).orElseThrow();
                    return Math.abs(p99.mean() - 100 * Math.exp(0.3 * 2.326))
                            <= p99.error().orElseThrow();
                })
                .count();

        assertThat(covered).isGreaterThan(92);
    }

    @Test
    void failedRequestsAreOverTheLimitEvenIfTheyAreAllowed() {
        assertThat(judged(good().failing(i -> i % 25 == 0).allowingFailures(0.05), P99, 500))
                .isEqualTo(Status.FAIL);
        assertThat(judged(good().failing(i -> i % 25 == 0).allowingFailures(0.05), Latency.TTFT.percentile(90), 500))
                .isEqualTo(Status.PASS);
    }

    @Test
    void aRequestIsTimedFromWhenItWasDue() {
        Supplier<MadeUpRun> heldBack = () -> new MadeUpRun(200, 100, i -> 100).each(row -> {
            long wait = row.index * 90_000_000L;
            row.sentNanos += wait;
            row.firstTokenNanos += wait;
            row.endNanos = row.lastTokenNanos += wait;
        });

        assertThat(judged(heldBack.get(), Latency.TTFT.percentile(90), 2000)).isEqualTo(Status.FAIL);
        assertThat(judged(heldBack.get(), Latency.TTFT.mean(), 2000)).isEqualTo(Status.FAIL);
        assertThat(judged(heldBack.get(), Latency.TPOT.median(), 50)).isEqualTo(Status.UNDECIDED);
    }

    @Test
    void whatCouldHaveFlatteredAResultBlocksItsPassButNotItsFail() {
        Map<String, Supplier<MadeUpRun>> flattered = Map.of(
                "cut replies", () -> good().each(row -> row.outputTokens = row.tokenEvents = 2),
                "cut prompts", () -> good().each(row -> row.reportedInputTokens = 40),
                "cache hits", () -> good().each(row -> row.cachedTokens = 96),
                "a saturated client", () -> good().withSlowClient(0.99, 5));

        flattered.forEach((why, run) -> {
            assertThat(judged(run.get(), P99, 500)).as(why).isEqualTo(Status.UNDECIDED);
            assertThat(statusOf(GATE.check(good().point(), run.get().point())))
                    .as(why)
                    .isNotEqualTo(Status.PASS);
            assertThat(new Baseline(folder.resolve("b.json"), true, "")
                            .record(Results.of(List.of(run.get().point())), Specs.of(GATE), List.of(), name -> true)
                            .passed())
                    .as(why)
                    .isFalse();
        });
        assertThat(folder.resolve("b.json")).doesNotExist();
        assertThat(statusOf(GATE.check(
                        flattered.get("cache hits").get().point(), new MadeUpRun(1000, 10, i -> 1000).point())))
                .isEqualTo(Status.UNDECIDED);
        assertThat(judged(flattered.get("cache hits").get(), P99, 50)).isEqualTo(Status.FAIL);
    }

    @Test
    void plannedCacheHitsAndAChatTemplateBlockNothing() {
        assertThat(judged(
                        good().workload(part -> part.with(PREFIX_TOKENS, 64)).each(row -> row.cachedTokens = 64),
                        P99,
                        500))
                .isEqualTo(Status.PASS);
        assertThat(judged(
                        good().each(row -> {
                            row.reportedInputTokens = 130;
                            row.cachedTokens = 16;
                        }),
                        P99,
                        500))
                .isEqualTo(Status.PASS);
    }

    @Test
    void aSmallDelayOfTheClientBlocksOnlyAFailThatItCouldHaveCaused() {
        assertThat(judged(good().withSlowClient(0.2, 60), P99, 1000)).isEqualTo(Status.PASS);
        assertThat(judged(good().withSlowClient(0.2, 60), P99, 90)).isEqualTo(Status.UNDECIDED);
        assertThat(judged(good().withSlowClient(0.2, 60), P99, 20)).isEqualTo(Status.FAIL);
        assertThat(Validity.isClientLimited(good().withSlowClient(0.2, 60).point()))
                .isFalse();
    }

    @Test
    void atASetRateAGateOnThroughputHoldsLatencyToo() {
        assertThat(statusOf(GATE.check(good().point(), good().point()))).isEqualTo(Status.PASS);
        assertThat(statusOf(GATE.check(good().point(), new MadeUpRun(1000, 10, i -> 1000).point())))
                .isEqualTo(Status.FAIL);
    }

    @Test
    void otherHardwareDecidesNothing() {
        Point before = good().metadata("gpu.model", "A").point();

        assertThat(statusOf(GATE.check(before, good().metadata("gpu.model", "B").point())))
                .isEqualTo(Status.UNDECIDED);
        assertThat(statusOf(GATE.check(
                        before,
                        new MadeUpRun(1000, 10, i -> 1000)
                                .metadata("gpu.model", "B")
                                .point())))
                .isEqualTo(Status.UNDECIDED);
    }

    @Test
    void aChangeThatItsNoiseHidesIsUndecidedOnEitherSideOfTheAllowance() {
        Point before = forks("p", 900, 1000, 1100);

        assertThat(statusOf(GATE.check(before, forks("p", 870, 970, 1070)))).isEqualTo(Status.UNDECIDED);
        assertThat(statusOf(GATE.beyondNoise(8).check(before, forks("p", 700, 800, 900))))
                .isEqualTo(Status.UNDECIDED);
        assertThat(statusOf(GATE.allowUndecided().check(before, forks("p", 870, 970, 1070))))
                .isEqualTo(Status.PASS);
        assertThat(statusOf(GATE.allowUndecided().check(before, forks("p", 400, 410, 420))))
                .isEqualTo(Status.FAIL);
    }

    @Test
    void singleRunsAreJudgedByTheNoiseWithinThemEvenFromARecordedFile() throws IOException {
        Random random = new Random(3);
        Supplier<Point> noisy = () -> new MadeUpRun(40, 10, i -> 100 * Math.exp(random.nextGaussian())).point();
        Gate gate = Gate.on(Latency.TTFT.mean(), 0.05);
        new Baseline(folder.resolve("b.json"), true, "")
                .record(Results.of(List.of(noisy.get())), Specs.of(gate), List.of(Latency.TTFT.mean()), name -> true);
        Point recorded = Results.load(folder.resolve("b.json")).points().get(0);

        assertThat(FigureWithError.of(recorded, Latency.TTFT.mean())
                        .orElseThrow()
                        .basis())
                .isEqualTo(FigureWithError.Basis.REQUESTS);
        assertThat(statusOf(gate.check(recorded, noisy.get()))).isEqualTo(Status.UNDECIDED);
        assertThat(statusOf(GATE.check(forks("p", 1000), forks("p", 960)))).isEqualTo(Status.PASS);
        assertThat(statusOf(GATE.check(forks("p", 1000), forks("p", 940)))).isEqualTo(Status.FAIL);
    }

    @Test
    void allowedFailuresAreAFigureAndDoNotVoidTheComparison() {
        Gate gate = GATE.and(Metric.FAILURE_RATE, 0.02);
        Point lostOne = good().failing(i -> i == 500).point();

        assertThat(statusOf(gate.check(good().point(), lostOne))).isEqualTo(Status.PASS);
        assertThat(statusOf(gate.check(
                        good().point(), good().failing(i -> i % 30 == 0).point())))
                .isEqualTo(Status.FAIL);
        assertThat(statusOf(GATE.check(good().point(), lostOne))).isEqualTo(Status.FAIL);
        assertThat(new Baseline(folder.resolve("b.json"), true, "")
                        .record(Results.of(List.of(lostOne)), Specs.of(gate), List.of(), name -> true)
                        .passed())
                .isTrue();
    }

    @Test
    void aBaselineWithoutTheGatedFigureIsRefused() {
        Verdicts recorded = new Baseline(folder.resolve("b.json"), true, "")
                .record(
                        Results.of(List.of(forks("p", 1000))),
                        Specs.of(Gate.on(Latency.TPOT.median(), 0.05)),
                        List.of(),
                        name -> true);

        assertThat(recorded.passed()).isFalse();
    }

    @Test
    void aNewPointIsReportedAndOnlyAGateWithNothingToJudgeFails() {
        Results before = Results.of(List.of(forks("old", 999, 1000, 1001)));
        Verdicts both =
                (Verdicts) GATE.check(before, Results.of(List.of(forks("old", 998, 1000, 1002), forks("added", 5))));

        assertThat(both.passed()).isTrue();
        assertThat(both.having(Status.NOTE)).map(Verdicts.Line::point).containsExactly("added");
        assertThat(GATE.check(Results.of(List.of()), Results.of(List.of(forks("added", 5))))
                        .passed())
                .isFalse();
    }

    @Test
    void onlyAPointThatItsIntervalSetsApartIsTheBest() {
        assertThat(new Ranking(
                                List.of(forks("a", 900, 1000, 1100), forks("b", 950, 1050, 1150)),
                                SPEED,
                                Objectives.NONE)
                        .best)
                .hasSize(2);
        assertThat(new Ranking(
                                List.of(forks("a", 999, 1000, 1001), forks("b", 1049, 1050, 1051)),
                                SPEED,
                                Objectives.NONE)
                        .best)
                .map(Point::name)
                .containsExactly("b");
    }

    private static Capacity sizing(MadeUpRun... runs) {
        return Capacity.of(Results.of(Stream.of(runs).map(MadeUpRun::point).toList()))
                .demand(8000)
                .gpus(1)
                .gpuPrice(1);
    }

    @Test
    void capacityUsesTheRateThatWasKeptUpAndNotTheThroughputWithItsDrain() {
        MadeUpRun longReplies = new MadeUpRun(1000, 20, i -> 100)
                .each(row -> row.endNanos = row.lastTokenNanos = row.sentNanos + 25_000_000_000L);

        assertThat(sizing(longReplies.objective(P99, 500)).options().get(0).gpus())
                .isEqualTo(400);
    }

    @Test
    void capacityTakesOnlyAPassOfTheStoredObjectiveAtARateThatLasts() {
        assertThat(sizing(good().objective(P99, 50)).options()).isEmpty();
        assertThat(sizing(new MadeUpRun(100, 10, i -> 100).objective(P99, 500)).options())
                .isEmpty();
        assertThat(sizing(new MadeUpRun(1000, 10, i -> 100 + 3.0 * i).objective(P99, 60_000))
                        .options())
                .isEmpty();
        assertThat(sizing(good().unpaced().objective(P99, 500)).options()).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(sizing(good())::options);
    }

    @Test
    void capacityNeverSizesAHeavyDemandFromALightPoint() {
        MadeUpRun heavy = new MadeUpRun(1000, 1, i -> 100)
                .workload(part -> part.with(INPUT_LENGTH, DistributionSpec.constant(4000)))
                .each(row -> row.plannedInputTokens = row.reportedInputTokens = 4000);
        Capacity both = sizing(good(), heavy).slo(P99, 500);

        assertThat(both.demandLengths(4000, 100).options())
                .map(Capacity.Option::gpus)
                .containsExactly(8000L);
        assertThatIllegalArgumentException().isThrownBy(both::options);
    }
}
