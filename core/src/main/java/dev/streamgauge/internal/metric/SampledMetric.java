package dev.streamgauge.internal.metric;

import dev.streamgauge.result.Metric;

/**
 * Names the two companion scores, the standard error and the sample count, of a metric that is a mean over samples, such as an accuracy.
 */
public final class SampledMetric {
    private SampledMetric() {}

    public static Metric standardError(Metric metric) {
        return Metric.lowerIsBetter(metric.name() + ".stderr", metric.unit());
    }

    public static Metric samples(Metric metric) {
        return Metric.higherIsBetter(metric.name() + ".samples", "count");
    }

    public static boolean isCompanion(Metric metric) {
        return metric.name().endsWith(".stderr") || metric.name().endsWith(".samples");
    }
}
