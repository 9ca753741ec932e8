package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.ChangePoints;
import dev.streamgauge.internal.compare.Mean;
import dev.streamgauge.internal.compare.Pareto;
import dev.streamgauge.internal.compare.Subtraction;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatisticsTest {
    private static final Metric SPEED = Metric.OUTPUT_THROUGHPUT;

    private static Mean forks(double... means) {
        return Mean.of(
                        SPEED,
                        Arrays.stream(means)
                                .mapToObj(mean -> new double[] {mean})
                                .toList())
                .orElseThrow();
    }

    /** Forks differ three times as much as the iterations within one. */
    private static Mean noisy(Random random, int forks) {
        return Mean.of(
                        SPEED,
                        Stream.generate(() -> {
                                    double server = 1000 + 30 * random.nextGaussian();
                                    return DoubleStream.generate(() -> server + 10 * random.nextGaussian())
                                            .limit(5)
                                            .toArray();
                                })
                                .limit(forks)
                                .toList())
                .orElseThrow();
    }

    private static Summary run(int requests, double speed) {
        return Summary.of(
                Scores.of(Map.of(SPEED, speed, Metric.SUCCESSFUL_REQUESTS, (double) requests)), Map.of(), List.of());
    }

    @Test
    void aShortProbeCountsByItsLengthBesideALongRun() {
        Point load = Point.of("load", Map.of(), List.of(List.of(run(100, 500), run(900, 1000))));

        assertThat(load.estimate(SPEED).orElseThrow().mean()).isEqualTo(950);
        // The standard error is the root of (100 x 450 x 450 + 900 x 50 x 50) / 1,000, and t is 12.706.
        assertThat(load.estimate(SPEED).orElseThrow().error().orElseThrow()).isCloseTo(150 * 12.706, within(0.1));
        assertThat(load.estimate(Metric.SUCCESSFUL_REQUESTS).orElseThrow().mean())
                .isEqualTo(500);
    }

    @Test
    void forksAndRunsOfLikeLengthCountEqually() {
        Point forks = Point.of("forks", Map.of(), List.of(List.of(run(100, 500)), List.of(run(900, 1000))));
        Point alike = Point.of("alike", Map.of(), List.of(List.of(run(800, 500), run(900, 1000))));

        assertThat(forks.estimate(SPEED).orElseThrow().mean()).isEqualTo(750);
        assertThat(alike.estimate(SPEED).orElseThrow().mean()).isEqualTo(750);
    }

    private static Point pointOf(Mean mean) {
        return Point.of(Summary.of(Scores.of(Map.of(SPEED, mean.mean())), Map.of(), List.of()));
    }

    private static Comparison compare(Mean a, Mean b) {
        return new Comparison(
                SPEED,
                Specs.wrap(a, Estimate.class),
                Specs.wrap(b, Estimate.class),
                () -> Subtraction.between(pointOf(a), pointOf(b), SPEED),
                Optional::empty,
                List.of(),
                0.01);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 10})
    void intervalsCoverTheTrueMeanAndAnAATestRarelyClaimsADifference(int forks) {
        Random random = new Random(forks);
        long covered = Stream.generate(() -> noisy(random, forks))
                .limit(4000)
                .filter(each -> Math.abs(each.mean() - 1000) <= each.error().orElseThrow())
                .count();
        long claimed = Stream.generate(() ->
                        compare(noisy(random, forks), noisy(random, forks)).verdict())
                .limit(4000)
                .filter(verdict -> verdict == Verdict.BETTER || verdict == Verdict.WORSE)
                .count();

        assertThat(covered / 4000.0).isBetween(0.93, 0.97);
        assertThat(claimed / 4000.0).isBetween(0.005, 0.06);
    }

    /** From SciPy 1.17.1: stats.t.interval, and stats.ttest_ind_from_stats on the logarithms of the means with their relative deviations. */
    @Test
    void intervalsAndWelchsTestEqualSciPys() {
        Mean a = forks(4929.0, 4901.5, 4950.25, 4912.75);
        Comparison comparison = compare(a, forks(4866.0, 4790.5, 4888.0, 4851.25, 4820.0));

        assertThat(a.mean() + a.error().orElseThrow()).isCloseTo(4957.071287162671, within(1e-6));
        assertThat(comparison.pValue().orElseThrow()).isCloseTo(0.0066773354174452975, within(1e-10));
        assertThat(comparison.lowerBound().orElseThrow()).isCloseTo(-0.026105420933147012, within(1e-9));
    }

    @Test
    void theIntervalOfARatioAllowsForTheNoiseOfItsBase() {
        Comparison comparison = compare(forks(355.6, 420, 484.4), forks(1825.6, 1890, 1954.4));

        assertThat(comparison.change()).isCloseTo(3.5, within(1e-9));
        assertThat(comparison.lowerBound().orElseThrow()).isBetween(2.0, 2.4);
        assertThat(comparison.upperBound().orElseThrow()).isBetween(5.0, 5.8);
    }

    @Test
    void eachVerdictFollowsFromTheIntervalAndTheMetricsDirection() {
        Mean base = forks(999, 1000, 1001);

        assertThat(compare(base, forks(1099, 1100, 1101)).verdict()).isEqualTo(Verdict.BETTER);
        assertThat(new Comparison(
                                Latency.TTFT.mean(),
                                Specs.wrap(base, Estimate.class),
                                Specs.wrap(forks(1099, 1100, 1101), Estimate.class),
                                () -> null,
                                Optional::empty,
                                List.of(),
                                0.01)
                        .verdict())
                .isEqualTo(Verdict.WORSE);
        assertThat(compare(base, forks(1004, 1005, 1006)).verdict()).isEqualTo(Verdict.SAME);
        assertThat(compare(base, forks(1004, 1005, 1006)).tolerance(0).verdict())
                .isEqualTo(Verdict.BETTER);
        assertThat(compare(forks(5, 5), forks(5, 5)).verdict()).isEqualTo(Verdict.SAME);
    }

    @Test
    void anInconclusiveComparisonSaysHowManyForksWouldDecide() {
        // The difference is 20 and each variance 400, so n forks give an error of t * sqrt(800 / n): 19.99 at 9.
        Comparison comparison = compare(forks(980, 1000, 1020), forks(1000, 1020, 1040));

        assertThat(comparison.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(comparison.forksNeeded()).hasValue(9);
    }

    @ParameterizedTest
    @CsvSource({
        "29885.97, 42125.39, 30000 +/- 42000",
        "567.2, 100100, 570 +/- 100000",
        "4929.13, 3.456, 4929.1 +/- 3.5",
        "12.6, 0, 12.60 +/- 0.00",
        "0.01234, 0.0005, 0.0123 +/- 0.0005"
    })
    void aFigureHasNoDigitsThatItsErrorHides(double mean, double error, String shown) {
        assertThat(Text.withError(mean, error)).isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource({"99, 459", "90, 44", "50, 7"})
    void aPercentileNeedsAtLeastAsManyRequestsAsMlperfAsks(double percent, long needed) {
        assertThat(SampleSizes.minimumFor(percent)).isEqualTo(needed);
    }

    @Test
    void oneForkIsLabelledAndOneRunHasNoInterval() {
        assertThat(new Estimate(Mean.of(SPEED, List.of(new double[] {1, 2, 3})).orElseThrow()).toString())
                .isEqualTo("2.0 +/- 2.5 tok/s (within one server)");
        assertThat(compare(forks(4929), forks(4866)).toString())
                .contains("-1.3%, inconclusive: a single run has no error bar");
    }

    @Test
    void theFrontierKeepsBothPublishedPointsAndDropsDominatedDuplicateAndFailedOnes() {
        BiFunction<Double, Double, Scores> at =
                (perUser, perGpu) -> Scores.of(Map.of(Metric.TOKENS_PER_USER, perUser, Metric.TOKENS_PER_GPU, perGpu));
        Map<String, Scores> points = new LinkedHashMap<>();
        points.put("tp8 c1", at.apply(248.9, 61.7));
        points.put("dominated", at.apply(234.5, 200.0));
        points.put("tp8 c4", at.apply(234.5, 219.0));
        points.put("duplicate", at.apply(234.5, 219.0));
        points.put(
                "failed",
                Scores.of(Map.of(
                        Metric.TOKENS_PER_USER, 999.0, Metric.TOKENS_PER_GPU, 999.0, Metric.FAILURE_RATE, 0.01)));

        assertThat(Pareto.frontier(List.copyOf(points.keySet()), points::get)).containsExactly("tp8 c4", "tp8 c1");
    }

    @Test
    void aShiftIsALastingStepAndNeitherNoiseNorOneOddNight() {
        Random noise = new Random(1);
        IntToDoubleFunction level = night -> night == 5 ? 70 : night >= 20 && night < 40 ? 85 : 100;

        assertThat(ChangePoints.in(IntStream.range(0, 60)
                        .mapToDouble(night -> 100 + 2 * noise.nextGaussian())
                        .toArray()))
                .isEmpty();
        assertThat(ChangePoints.in(IntStream.range(0, 60)
                        .mapToDouble(night -> level.applyAsDouble(night) + noise.nextGaussian())
                        .toArray()))
                .containsExactly(20, 40);
    }
}
