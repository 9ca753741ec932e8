package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.plan.MetricLimits;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import picocli.CommandLine.Option;

/**
 * Declares the {@code --slo} flag of the commands that read stored results, and parses its limits into objectives. An
 * objective may name any metric that those results have.
 */
public final class SloFlag {
    @Option(
            names = "--slo",
            paramLabel = "METRIC=LIMIT",
            description = "The worst that a metric may be, such as ttft.p99=500 or tpot.p50=30ms.")
    private List<String> limits = new ArrayList<>();

    /** Parses the objectives, which may name the metrics in {@code others} besides the built-in ones. */
    public Objectives objectives(Collection<Metric> others) {
        return new Objectives(MetricLimits.parse("--slo", limits, name -> MetricLookup.parse(name, others)));
    }
}
