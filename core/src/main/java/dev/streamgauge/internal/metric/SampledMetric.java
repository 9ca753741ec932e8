package dev.streamgauge.internal.metric;

import dev.streamgauge.result.Metric;

/** A figure that is itself a mean over samples, such as an accuracy, has two more scores that say how exact it is. */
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
