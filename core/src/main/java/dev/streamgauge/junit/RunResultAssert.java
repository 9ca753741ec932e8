package dev.streamgauge.junit;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Slo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoublePredicate;
import org.assertj.core.api.AbstractAssert;

/** AssertJ assertions on a run. Each failure shows the figure, and then the run's whole table. No limit on a figure is met by an incomplete run. */
public final class RunResultAssert extends AbstractAssert<RunResultAssert, RunResult> {
    private RunResultAssert(RunResult actual) {
        super(actual, RunResultAssert.class);
    }

    public static RunResultAssert assertThat(RunResult actual) {
        return new RunResultAssert(actual).isNotNull();
    }

    /** Also fails if the run is incomplete. */
    public RunResultAssert hasNoFailures() {
        return hasFailureRateAtMost(0);
    }

    /** From 0 to 1. Also fails if the run is incomplete. */
    public RunResultAssert hasFailureRateAtMost(double share) {
        return check(
                actual.isComplete() && actual.failureRate() <= share,
                "a complete run with a failure rate of at most " + Text.plain(share),
                actual.failed() + " of " + actual.requests().size() + " failed " + actual.failures());
    }

    public RunResultAssert hasPercentileBelow(Latency latency, double percent, Duration limit) {
        Metric metric = latency.percentile(percent);
        return compare(metric, "below", limit.toNanos() / 1e6, millis -> millis < limit.toNanos() / 1e6);
    }

    /** In output tokens a second. */
    public RunResultAssert hasOutputThroughputAtLeast(double tokensPerSecond) {
        return hasAtLeast(Metric.OUTPUT_THROUGHPUT, tokensPerSecond);
    }

    /** In the metric's unit. A figure that the run lacks fails. */
    public RunResultAssert hasAtLeast(Metric metric, double minimum) {
        return compare(metric, "at least", minimum, value -> value >= minimum);
    }

    /** In the metric's unit. A figure that the run lacks fails. */
    public RunResultAssert hasAtMost(Metric metric, double maximum) {
        return compare(metric, "at most", maximum, value -> value <= maximum);
    }

    public RunResultAssert hasGoodputAtLeast(Slo limits, double requestsPerSecond) {
        double goodput = actual.goodput(limits);
        return check(
                actual.isComplete() && goodput >= requestsPerSecond,
                "a goodput of at least " + Text.plain(requestsPerSecond) + " req/s",
                "it was " + Text.decimals(goodput, 2) + " req/s");
    }

    /** Notes are allowed. */
    public RunResultAssert hasNoWarnings() {
        List<Finding.Kind> kinds = actual.findings().stream()
                .filter(Finding::isWarning)
                .map(Finding::kind)
                .toList();
        return check(kinds.isEmpty(), "no warnings", "it has " + kinds);
    }

    public RunResultAssert hasFinding(Finding.Kind kind) {
        return check(
                actual.has(kind),
                "the finding " + kind,
                "it has " + actual.findings().stream().map(Finding::kind).toList());
    }

    public RunResultAssert hasNoFinding(Finding.Kind kind) {
        return check(!actual.has(kind), "no finding " + kind, "it has one");
    }

    /** Applies a {@link Gate} against a file from {@link RunResult#save}. A missing baseline fails. */
    public RunResultAssert hasNoRegressionFrom(Path baseline, Metric metric, double allowedLoss) {
        String expected = "no regression from " + baseline;
        try {
            Gate.Report report =
                    Gate.on(metric, allowedLoss).check(Point.of(RunResult.load(baseline)), Point.of(actual));
            return check(report.passed(), expected, report.toString());
        } catch (IOException e) {
            return check(false, expected, Text.reason(e) + ". Make one with result.save(path)");
        }
    }

    private RunResultAssert compare(Metric metric, String relation, double bound, DoublePredicate holds) {
        OptionalDouble value = actual.scores().get(metric);
        return check(
                actual.isComplete() && value.isPresent() && holds.test(value.getAsDouble()),
                metric + " " + relation + " " + Text.plain(bound) + " " + metric.unit(),
                value.isPresent()
                        ? "it was " + Text.decimals(value.getAsDouble(), 2) + " " + metric.unit()
                        : "the run has no such figure");
    }

    private RunResultAssert check(boolean holds, String expected, String found) {
        if (!holds) {
            throw failure(
                    "Expected %s, but %s%s%n%s",
                    expected, found, actual.isComplete() ? "" : ", and the run is incomplete", actual);
        }
        return this;
    }
}
