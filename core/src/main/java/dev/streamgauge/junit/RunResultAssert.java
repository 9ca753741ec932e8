package dev.streamgauge.junit;

import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.LimitCheck;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.time.Duration;
import java.util.Map;
import org.assertj.core.api.SoftAssertionsProvider;

/**
 * AssertJ assertions on a run. Each failure shows the figure, and then the run's whole table. No limit on a figure is
 * met by an incomplete run. Users do not extend this, but AssertJ's soft assertions do.
 */
public class RunResultAssert extends SummaryAssert<RunResultAssert, RunResult> {
    /** Soft assertions call this constructor; tests start at {@link #assertThat(RunResult)}. */
    public RunResultAssert(RunResult actual) {
        super(actual, RunResultAssert.class);
    }

    /** Starts assertions on a run, which must not be null. */
    public static RunResultAssert assertThat(RunResult actual) {
        return new RunResultAssert(actual).isNotNull();
    }

    /** Starts assertions on a run whose failures are collected, to be reported together by {@code softly.assertAll()}. */
    public static RunResultAssert assertThat(SoftAssertionsProvider softly, RunResult actual) {
        return softly.proxy(RunResultAssert.class, RunResult.class, Checks.notNull("the run", actual));
    }

    /** Starts assertions on scores that have no samples behind them, such as an accuracy's. */
    public static SummaryAssert<?, Summary> assertThat(Summary actual) {
        return new OfSummary(actual).isNotNull();
    }

    private static final class OfSummary extends SummaryAssert<OfSummary, Summary> {
        OfSummary(Summary actual) {
            super(actual, OfSummary.class);
        }
    }

    /** Also fails if the run is incomplete. */
    public RunResultAssert hasNoFailures() {
        return hasFailureRateAtMost(0);
    }

    /** From 0 to 1. Also fails if the run is incomplete. */
    public RunResultAssert hasFailureRateAtMost(double share) {
        return check(
                new Judge(new Objectives(Map.of(), share, false))
                        .faultsOf(Point.of(actual)).stream()
                                .allMatch(fault -> fault.reason() == Miss.Reason.CHECK_FAILED),
                "a complete run with a failure rate of at most " + Text.plain(share),
                actual.failed() + " of " + Summaries.requestsOf(actual) + " failed " + actual.failures());
    }

    /** The percent is from 1 to 100, such as 99. A latency with no samples fails. */
    public RunResultAssert hasPercentileBelow(Latency latency, double percent, Duration limit) {
        // 0 would check the fastest request, and pass.
        Checks.require(percent >= 1, "the percent", percent, "1 to 100, such as 99 for p99");
        Metric metric = latency.percentile(percent);
        return compare(metric, LimitCheck.Relation.BELOW, limit.toNanos() / 1e6);
    }

    /** In output tokens a second. */
    public RunResultAssert hasOutputThroughputAtLeast(double tokensPerSecond) {
        return hasAtLeast(Metric.OUTPUT_THROUGHPUT, tokensPerSecond);
    }

    /** Counts only the requests that met every limit. */
    public RunResultAssert hasGoodputAtLeast(Goodput limits, double requestsPerSecond) {
        if (Specs.of(limits).byLatency().isEmpty()) {
            return hasAtLeast(Metric.REQUEST_THROUGHPUT, requestsPerSecond);
        }
        RunPlan plan = RunPlan.of(actual)
                .changingWorkloads(
                        part -> part.with(GOODPUT_LIMITS, Specs.of(limits).byLatency()));
        return compare(
                Summaries.withPlan(actual, plan), Metric.GOODPUT, LimitCheck.Relation.AT_LEAST, requestsPerSecond);
    }
}
