package dev.streamgauge.workload;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.Arrivals;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateTest {
    private static long[] due(Rate rate, int count, long seed) {
        PrimitiveIterator.OfLong times = Specs.of(rate).dueNanos(count, seed, null);
        return LongStream.generate(times::nextLong).limit(count).toArray();
    }

    @Test
    void aConstantRateHasItsFirstGapBeforeTheFirstRequest() {
        assertThat(due(Rate.constant(4), 3, 0)).containsExactly(250_000_000, 500_000_000, 750_000_000);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.25, 1, 4})
    void gapsHaveTheGammaSpreadAndTheLastIsDueAtCountOverRate(double burstiness) {
        long[] due = due(Rate.poisson(100).burstiness(burstiness), 50_000, 7);
        double variance = IntStream.range(1, due.length)
                .mapToDouble(i -> Math.pow((due[i] - due[i - 1]) / 1e7 - 1, 2))
                .average()
                .orElseThrow();

        assertThat(due).isSorted();
        assertThat(due[49_999]).isCloseTo(500_000_000_000L, within(1000L));
        assertThat(variance).isCloseTo(1 / burstiness, withinPercentage(8));
    }

    @Test
    void theSeedFixesTheSchedule() {
        assertThat(due(Rate.poisson(1), 9, 1))
                .isEqualTo(due(Rate.poisson(1), 9, 1))
                .isNotEqualTo(due(Rate.poisson(1), 9, 2));
    }

    @Test
    void rampsGoByRequestIndex() {
        assertThat(due(Rate.linearRamp(2, 8).burstiness(Double.POSITIVE_INFINITY), 3, 0))
                .containsExactly(500_000_000, 700_000_000, 825_000_000);
        assertThat(due(Rate.exponentialRamp(2, 8).burstiness(Double.POSITIVE_INFINITY), 3, 0))
                .containsExactly(500_000_000, 750_000_000, 875_000_000);
    }

    @Test
    void aDurationIsFilledWhateverTheShape() {
        for (Rate shape : List.of(Rate.poisson(30), Rate.linearRamp(10, 100), Rate.exponentialRamp(100, 10))) {
            Rate rate = shape.burstiness(Double.POSITIVE_INFINITY);
            int count = Specs.of(rate).countIn(ofSeconds(60));

            assertThat(due(rate, count, 0)[count - 1] / 1e9).as("%s", rate).isCloseTo(60, within(0.2));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, -1, Double.NaN})
    void aRateMustBePositive(double value) {
        assertThatThrownBy(() -> Rate.poisson(value)).hasMessageContaining("rate is " + value);
        assertThatThrownBy(() -> Rate.poisson(1).burstiness(value)).hasMessageContaining("burstiness is " + value);
    }

    @Test
    void aRandomRampEndsWithItsDuration() {
        Arrivals ramp = Specs.of(Rate.linearRamp(1, 10));
        int count = ramp.countIn(ofSeconds(60));
        PrimitiveIterator.OfLong times = ramp.dueNanos(count, 3, ofSeconds(60));

        assertThat(LongStream.generate(times::nextLong).limit(count).max().orElseThrow())
                .isCloseTo(60_000_000_000L, within(1000L));
    }
}
