package dev.streamgauge.cli.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.internal.MetricLookup;
import dev.streamgauge.toolkit.report.Report;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Holds the flags of {@code report} and {@code compare} that choose the metrics, group points into series, state a GPU
 * count, and cut each run to its steady state. It applies them to a report, and looks the named metrics up among the
 * built-in ones and those that the results have.
 */
public final class ViewFlags {
    @Option(
            names = "--group-by",
            split = ",",
            paramLabel = "KEY",
            description =
                    "Make series by a parameter, a metadata key, label or file. Default: what varies besides the load.")
    public List<String> groupBy = new ArrayList<>();

    @Option(
            names = "--metric",
            split = ",",
            paramLabel = "NAME",
            description = "Show these, such as outputThroughput or ttft.p99.")
    public List<String> metrics = new ArrayList<>();

    @Option(
            names = "--gpus",
            paramLabel = "N",
            description = "The GPU count of runs that do not record one, for the frontier.")
    private @Nullable Integer gpus;

    @Option(names = "--steady", description = "Take every figure, the frontier too, from each run's steady state.")
    private boolean steady;

    /** Whether a flag was given that bears only on a report's figures and series. */
    public boolean choosesFigures() {
        return !groupBy.isEmpty() || !metrics.isEmpty() || gpus != null;
    }

    public Report applyTo(Report whole) {
        Report report = steady ? Specs.wrap(Specs.of(whole).steady(), Report.class) : whole;
        List<Metric> present = metricsOf(report);
        Report viewed = report.groupBy(groupBy.toArray(String[]::new))
                .metrics(metrics.stream()
                        .map(name -> SettingValues.named("--metric", () -> MetricLookup.parse(name, present)))
                        .toArray(Metric[]::new));
        return gpus == null ? viewed : viewed.gpus(Checks.atLeast("--gpus", gpus, 1));
    }

    public static List<Metric> metricsOf(Report report) {
        return report.results().points().stream()
                .flatMap(point -> point.forks().stream())
                .flatMap(fork -> fork.get(0).scores().metrics().stream())
                .distinct()
                .toList();
    }
}
