package dev.streamgauge.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    @Test
    void aTunerSeldomKeepsAPoorStartForNoise() {
        VerdictBenchmark.Tunings tunings = new VerdictBenchmark(10).tunings();

        assertThat(tunings.keptStart()).isLessThan(0.25);
        assertThat(tunings.missesObjective()).isLessThan(0.15);
    }
}
