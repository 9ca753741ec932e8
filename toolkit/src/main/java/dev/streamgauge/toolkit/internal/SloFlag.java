package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.compare.Objectives;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import picocli.CommandLine.Option;

/** Objectives, for every command that takes them. */
public final class SloFlag {
    @Option(
            names = "--slo",
            split = ",",
            paramLabel = "METRIC=LIMIT",
            description = "The worst that a metric may be, such as ttft.p99=500 or tpot.p50=30ms.")
    private List<String> limits = new ArrayList<>();

    /** {@code others} are the metrics that may be named besides ours. */
    public Objectives objectives(Collection<Metric> others) {
        Objectives all = Objectives.NONE;
        for (String limit : limits) {
            String[] parts = limit.strip().split("\\s*(<=?|>=?|[=:])\\s*", 2);
            if (parts.length < 2) {
                throw SettingValues.bad("--slo", limit, "use a metric, = and its limit, such as ttft.p99=500");
            }
            Metric metric = SettingValues.named(
                    "--slo", () -> MetricNames.parse(parts[0], Copies.joined(others, List.of(Metric.GOODPUT))));
            double worst = SettingValues.quantity("--slo " + metric, parts[1], metric.unit());
            if (limit.contains(metric.isHigherBetter() ? "<" : ">") || !(worst >= 0 && Double.isFinite(worst))) {
                throw SettingValues.bad(
                        "--slo",
                        limit,
                        "give the " + (metric.isHigherBetter() ? "least" : "most") + " that " + metric
                                + " may be, as in " + metric + "=500");
            }
            all = all.and(metric, worst);
        }
        return all;
    }
}
