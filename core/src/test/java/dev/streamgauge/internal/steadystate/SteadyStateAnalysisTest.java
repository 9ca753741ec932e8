package dev.streamgauge.internal.steadystate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.TimelineSecond;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every run here is simulated. */
class SteadyStateAnalysisTest {
    private static final int SEEDS = 200;
    private static final Workload LOAD = Workload.of(Dataset.random(200, 91));

    private static MeasuredRun noisy(
            long seed, String loop, int seconds, double swing, double lasting, DoubleUnaryOperator slowness) {
        MadeUpRun run = new MadeUpRun(seed).noisy(0.2, swing, lasting).slowness(slowness);
        return loop.equals("closed")
                ? run.closedLoop(8, seconds)
                : run.openLoop(LOAD.rate(Rate.poisson(8)).duration(ofSeconds(seconds)), 16);
    }

    private static long count(String what, LongPredicate holds) {
        long count = LongStream.range(0, SEEDS).filter(holds).count();
        System.out.println("simulated: " + count + " of " + SEEDS + " " + what);
        return count;
    }

    private static String message(RunResult run, Finding.Kind kind) {
        return run.findings().stream()
                .filter(finding -> finding.kind().equals(kind))
                .findFirst()
                .orElseThrow()
                .message();
    }

    @ParameterizedTest
    @CsvSource({"closed, 60, 0.02, 1", "open, 120, 0.03, 2", "closed, 300, 0.05, 5"})
    void noiseIsNoDriftAndASlowingOfAFifthIs(String loop, int seconds, double swing, double lasting) {
        String runs = loop + " runs of " + seconds + " s";

        assertThat(count("flat " + runs + " have no steady state", seed -> {
                    RunResult run = noisy(seed, loop, seconds, swing, lasting, second -> 1);
                    return run.steady().isEmpty() || run.has(Finding.Kind.STALL);
                }))
                .isLessThanOrEqualTo(4);
        assertThat(count(
                        "slowing " + runs + " drift",
                        seed -> noisy(seed, loop, seconds, swing, lasting, second -> 1 + 0.2 * second / seconds)
                                .has(Finding.Kind.DRIFT)))
                .isGreaterThanOrEqualTo(190);
    }

    @Test
    void aColdStartIsNoDriftAndIsLeftOutOfTheSteadyState() {
        DoubleUnaryOperator cold = second -> 1 + 2 * Math.exp(-second / 6);

        assertThat(count(
                        "cold starts have no steady state",
                        seed -> noisy(seed, "closed", 120, 0.02, 1, cold)
                                .steady()
                                .isEmpty()))
                .isLessThanOrEqualTo(4);
        RunResult run = new MadeUpRun(1).slowness(second -> second < 20 ? 3 : 1).closedLoop(8, 90);
        assertThat(run.steady().orElseThrow().outputThroughput()).isCloseTo(8 * 91, withinPercentage(1));
        assertThat(run.steady().orElseThrow().ttft().max()).isEqualTo(ofMillis(100));
        assertThat(run.outputThroughput()).isLessThan(0.9 * 8 * 91);
    }

    @Test
    void aDriftHasItsSize() {
        RunResult run = new MadeUpRun(1)
                .noisy(0.1, 0, 1)
                .slowness(second -> Math.pow(1.3, second / 100))
                .closedLoop(256, 100);

        assertThat(message(run, Finding.Kind.DRIFT))
                .containsPattern("TPOT rose 2[89]")
                .containsPattern("output throughput fell 2[123]");
        assertThat(run.scores().get(Metric.OUTPUT_THROUGHPUT.ofSteadyState())).isEmpty();
        assertThat(run.toString()).contains("No steady state, because the server's speed changed.");
    }

    @Test
    void aStepHasItsTime() {
        DoubleUnaryOperator step = second -> second < 80 ? 1 : 1.3;

        assertThat(count(
                        "steps are called so",
                        seed -> noisy(seed, "closed", 120, 0.02, 1, step).has(Finding.Kind.STEP)))
                .isGreaterThanOrEqualTo(190);
        assertThat(message(new MadeUpRun(1).slowness(step).closedLoop(8, 120), Finding.Kind.STEP))
                .contains("At about 80 s", "TPOT rose 30");
    }

    @Test
    void aStallHasItsTimeAndALongPrefillIsNone() {
        RunResult stalled = new MadeUpRun(1).noisy(0.2, 0, 1).stall(30, 36).closedLoop(8, 60);

        assertThat(message(stalled, Finding.Kind.STALL)).contains("from 30 s to 36 s");
        assertThat(stalled.has(Finding.Kind.DRIFT)).isFalse();
        assertThat(new MadeUpRun(1)
                        .noisy(0.3, 0, 1)
                        .shape(4, 91)
                        .closedLoop(1, 600)
                        .has(Finding.Kind.STALL))
                .isFalse();
        assertThat(new MadeUpRun(1)
                        .openLoop(LOAD.rate(Rate.poisson(0.1)).requests(100), 4)
                        .has(Finding.Kind.STALL))
                .isFalse();
    }

    @Test
    void requestsThatGoInStepHaveTheSteadyThroughputOfTheServer() {
        RunResult run = new MadeUpRun(1).shape(0.1, 291).closedLoop(16, 20);
        RunResult steady = run.steady().orElseThrow();

        assertThat(steady.requestThroughput()).isCloseTo(16 / 3.0, withinPercentage(1));
        assertThat(run.scores().get(Metric.OUTPUT_THROUGHPUT.ofSteadyState()).orElseThrow())
                .isCloseTo(16 * 291 / 3.0, withinPercentage(1));
        assertThat(run.scores().get(Latency.TTFT.percentile(90).ofSteadyState()))
                .hasValue(100);
        assertThat(new MadeUpRun(1).shape(0.1, 291).closedLoop(16, 5).steady()).isEmpty();
    }

    @Test
    void aQueueThatOnlyGrowsIsAnOverloadAndLongPromptsAreNone() {
        Workload minute = LOAD.duration(ofSeconds(60));

        assertThat(count(
                        "runs at 125% are overloaded",
                        seed -> new MadeUpRun(seed)
                                .noisy(0.2, 0, 1)
                                .openLoop(minute.rate(Rate.poisson(20)), 16)
                                .has(Finding.Kind.OVERLOADED)))
                .isGreaterThanOrEqualTo(190);
        assertThat(count(
                        "runs at 85% are overloaded",
                        seed -> new MadeUpRun(seed)
                                .noisy(0.2, 0, 1)
                                .openLoop(minute.rate(Rate.poisson(13.6)), 16)
                                .has(Finding.Kind.OVERLOADED)))
                .isZero();
        assertThat(new MadeUpRun(1)
                        .noisy(0.2, 0, 1)
                        .shape(40, 3000)
                        .openLoop(minute.rate(Rate.poisson(2)), 500)
                        .has(Finding.Kind.OVERLOADED))
                .isFalse();
    }

    @Test
    void aRampHasNoSteadyStateAndNoDrift() {
        RunResult run =
                new MadeUpRun(1).openLoop(LOAD.rate(Rate.linearRamp(2, 12)).duration(ofSeconds(120)), 64);

        assertThat(run.steady()).isEmpty();
        assertThat(run.has(Finding.Kind.DRIFT)).isFalse();
    }

    private static Workload spike(int secondsAfter) {
        return LOAD.stage(ofSeconds(30), Rate.constant(5))
                .stage(ofSeconds(10), Rate.constant(20))
                .stage(ofSeconds(secondsAfter), Rate.constant(5));
    }

    @Test
    void eachStageHasItsFiguresAndASpikeItsRecovery() {
        RunResult run = new MadeUpRun(1).openLoop(spike(60), 10);

        assertThat(run.stages()).extracting(RunResult::successful).containsExactly(150, 200, 300);
        assertThat(run.stages().get(1).requestThroughput()).isCloseTo(10, withinPercentage(5));
        assertThat(run.stages().get(1).achievedRate().orElseThrow()).isCloseTo(20, withinPercentage(1));
        assertThat(run.scores().get(Latency.TTFT.median().ofStage(1))).hasValue(100);
        // The spike leaves 100 requests waiting, and the server then has room for 5 more a second.
        assertThat(run.scores().get(Metric.RECOVERY_TIME).orElseThrow()).isCloseTo(20, within(1.5));
        assertThat(message(run, Finding.Kind.OVERLOADED)).startsWith("In stage 2");
    }

    @Test
    void aServerThatHasNotRecoveredHasNoRecoveryTime() {
        RunResult run = new MadeUpRun(1).openLoop(spike(10), 10);

        assertThat(run.scores().get(Metric.RECOVERY_TIME)).isEmpty();
        assertThat(message(run, Finding.Kind.OVERLOADED)).contains("had not recovered from the spike of stage 2");
    }

    @Test
    void aRampAmongStagesChangesEvenlyWithTime() {
        Workload ramp = LOAD.stage(ofSeconds(100), Rate.linearRamp(10, 30).burstiness(Double.POSITIVE_INFINITY));
        List<TimelineSecond> seconds = new MadeUpRun(1).openLoop(ramp, 64).timeline();

        assertThat(Stream.of(0, 50, 99).map(second -> seconds.get(second).sent()))
                .containsExactly(10, 21, 29);
        assertThatThrownBy(() -> Specs.of(ramp.duration(ofSeconds(5))).count()).hasMessageContaining("The stages last");
        assertThatThrownBy(() -> LOAD.stage(ofSeconds(1), Rate.unlimited())).hasMessageContaining("a stage's rate");
    }
}
