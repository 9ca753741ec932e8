package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import java.util.Collection;

/** Finds the metrics that a user names, and suggests one for a name that is misspelt. */
public final class MetricLookup {
    private MetricLookup() {}

    /** Returns the metric with this name, from the built-in metrics or from {@code others}. */
    public static Metric parse(String name, Collection<Metric> others) {
        return MetricNames.find(name, others)
                .map(MetricLookup::checked)
                .orElseThrow(() ->
                        SettingValues.bad("the metric", name, Spelling.advice(name, MetricNames.choices(others))));
    }

    /** Refuses a name such as {@code ttft.p0.99}, whose percentile was meant as a share. */
    public static Metric checked(Metric metric) {
        LatencyStatistic statistic = Specs.of(metric).unsliced().statistic();
        if (statistic != null) {
            statistic.percent().ifPresent(Checks::statedPercentile);
        }
        return metric;
    }
}
