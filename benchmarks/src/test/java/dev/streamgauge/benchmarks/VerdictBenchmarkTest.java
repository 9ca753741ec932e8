package dev.streamgauge.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.search.Bracket;
import dev.streamgauge.result.Latency;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A few seeded trials of each case of the manual's table, with bounds that are loose enough for so few. */
class VerdictBenchmarkTest {
    @Test
    void aGatePassesAnUnchangedBuildInFewForksAndNeverALossOfTwiceItsAllowance() {
        VerdictBenchmark.Rates unchanged = new VerdictBenchmark(200).gates(1, 0.03, 0);

        assertThat(unchanged.passed()).isGreaterThan(0.92);
        assertThat(unchanged.failed()).isLessThan(0.02);
        assertThat(unchanged.meanCost()).isLessThan(6);
        assertThat(new VerdictBenchmark(200).gates(1, 0.03, 0.1).passed()).isLessThan(0.02);
    }

    @Test
    void manyUnchangedPointsSeldomFailABuild() {
        assertThat(new VerdictBenchmark(20).gates(24, 0.1, 0).failed()).isLessThan(0.11);
        assertThat(new VerdictBenchmark(20).gates(24, 0.02, 0).passed()).isGreaterThan(0.8);
    }

    @Test
    void aMissedPercentileSeldomPassesAndOneThatIsWellMetDoes() {
        assertThat(new VerdictBenchmark(6).objectives(0.02, 0.85).passed()).isLessThan(0.2);
        assertThat(new VerdictBenchmark(10).objectives(0.001, 0.5).passed()).isGreaterThan(0.75);
    }

    @Test
    void aSearchEndsJustBelowTheTrueRateAndItsFleetIsLargeEnough() {
        VerdictBenchmark.Searches searches = new VerdictBenchmark(5).searches(5);

        assertThat(searches.shareAbove(searches.saturation())).isZero();
        assertThat(searches.medianShortfall()).isBetween(0.0, 0.15);
        assertThat(searches.medianRequests()).isLessThan(60_000);
        assertThat(searches.shareOfSufficientFleets()).isGreaterThan(0.7);
    }

    /** With these seeds, one load after another close to the limit is given up. Each server's true rate is about 9 a second. */
    @ParameterizedTest
    @CsvSource({"1, 95", "5, 18", "25, 18"})
    void aSearchThatRunsShortOfBudgetStillEndsNearTheTrueRate(int replySeconds, long seed) {
        SimulatedQueue server = new SimulatedQueue(10 * replySeconds, replySeconds);

        assertThat(VerdictTrials.search(server, new SplittableRandom(seed))
                        .best()
                        .orElseThrow()
                        .load())
                .isBetween(7.0, 9.2);
    }

    private static Bracket searchOfFastServer(Objectives objectives, int requests, long seed) {
        return VerdictTrials.search(
                new SimulatedQueue(10, 0.16),
                objectives,
                new Budget(12, requests, Duration.ofHours(2)),
                new SplittableRandom(seed));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void aMeanNearItsLimitIsNotPassedOnAShortRun(long seed) {
        Bracket search = searchOfFastServer(new Objectives(Map.of(Latency.TTFT.mean(), 75.0)), 100_000, seed);

        assertThat(search.measured())
                .filteredOn(probe -> probe.state() == Bracket.State.PASSED)
                .isNotEmpty()
                .allMatch(probe -> PointData.requestsIn(probe.point()) >= 3000);
    }

    @ParameterizedTest
    @ValueSource(ints = {600, 1500, 5000, 20_000})
    void aReportJudgesEachProbeAsItsSearchDid(int budget) {
        Objectives objectives = new Objectives(Map.of(Latency.TTFT.percentile(90), 200.0));
        Bracket search = searchOfFastServer(objectives, budget, 1);
        List<Point> all =
                search.measured().stream().map(Bracket.MeasuredProbe::point).toList();

        assertThat(search.measured()).allSatisfy(probe -> {
            assertThat(new Judge(objectives, all).missesOf(probe.point())).isEqualTo(probe.misses());
        });
    }

    @Test
    void aLoadThatTheSearchChoseHasFewDigits() {
        Bracket search = VerdictTrials.search(new SimulatedQueue(10, 1), new SplittableRandom(95));

        // One load in this range is a doubling of the random start, and the search chose the others.
        assertThat(search.measured().stream().map(Bracket.MeasuredProbe::load).filter(load -> load > 4 && load < 15))
                .filteredOn(load -> Double.toString(load).length() > 7)
                .hasSize(1);
    }

    @Test
    void aTunerSeldomKeepsAPoorStartForNoise() {
        VerdictBenchmark.Tunings tunings = new VerdictBenchmark(10).tunings();

        assertThat(tunings.keptStart()).isLessThan(0.25);
        assertThat(tunings.missesObjective()).isLessThan(0.15);
    }
}
