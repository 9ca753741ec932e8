package dev.streamgauge.internal.metric;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.result.Metric;
import java.util.List;
import java.util.Optional;

/**
 * Reads the slice and the latency statistic of a public {@link Metric}, and makes metrics from such components. It also
 * classifies a metric as an accuracy, a throughput or a count of failures, which decides how it is measured and judged.
 */
public final class Metrics {
    private Metrics() {}

    public static Metric of(MetricSpec spec) {
        return Specs.wrap(spec, Metric.class);
    }

    public static Metric of(Slice slice, Metric metric) {
        return of(Specs.of(metric).of(slice));
    }

    /** Empty for a metric of the whole run. */
    public static Optional<Slice> sliceOf(Metric metric) {
        return Optional.ofNullable(Specs.of(metric).slice());
    }

    /** The metric as its slice's own figures list it. It must have a slice. */
    public static Metric withinSlice(Metric metric) {
        return of(requireNonNull(Specs.of(metric).withinSlice()));
    }

    /** Empty unless the metric is a mean or a percentile of a latency of the whole run. */
    public static Optional<LatencyStatistic> statisticOf(Metric metric) {
        return Optional.ofNullable(Specs.of(metric).statistic());
    }

    /** An accuracy is measured once for each server, and not at each load. */
    public static boolean isAccuracy(Metric metric) {
        return metric.unit().equals("score");
    }

    /** Whether the metric counts work for each second of a run, so that at a set rate it only repeats that rate. */
    public static boolean isThroughput(Metric metric) {
        return metric.unit().matches(".+/s(/GPU)?") && !metric.equals(Metric.GOODPUT);
    }

    /** Such a count is a fact about the runs, and is judged with no interval. */
    public static boolean countsFailures(Metric metric) {
        return List.of(Metric.FAILURE_RATE, Metric.FAILED_REQUESTS, Metric.THROTTLED, Metric.UNSENT_TURNS)
                .contains(of(Specs.of(metric).unsliced()));
    }
}
