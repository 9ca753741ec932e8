package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Pareto;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Kind;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Chart.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The charts that a set of results has the data for. */
final class Charts {
    static final String PER_USER = MetricNames.titleWithUnit(Metric.TOKENS_PER_USER);
    static final String PER_GPU = MetricNames.titleWithUnit(Metric.TOKENS_PER_GPU);

    private static final List<Double> PERCENTILES =
            List.of(0.0, 10.0, 25.0, 50.0, 60.0, 70.0, 75.0, 80.0, 85.0, 90.0, 95.0, 97.5, 99.0, 99.5, 99.9, 99.99);

    private static final List<Metric> AGAINST_THROUGHPUT = List.of(
            Latency.TTFT.percentile(99),
            Latency.TTFT.median(),
            Latency.TPOT.median(),
            Latency.TPOT.percentile(99),
            Latency.E2EL.median());
    private static final int MAX_CURVES = 8;

    /** Nobody looks through more timelines than this, and they would be most of the page. */
    private static final int MAX_POINTS_OVER_TIME = 100;

    private final ReportLayout catalog;

    private final List<Chart> charts = new ArrayList<>();

    Charts(ReportLayout catalog) {
        this.catalog = catalog;
    }

    List<Chart> all() {
        Map<String, Map<String, List<ReportPoint>>> panels = catalog.panels();
        panels.forEach(this::frontier);
        panels.forEach((panel, series) -> AGAINST_THROUGHPUT.forEach(metric -> latency(panel, series, metric)));
        panels.forEach(
                (panel, series) -> ResultTable.LATENCIES.forEach(latency -> percentiles(panel, series, latency)));
        if (catalog.entries.size() <= MAX_POINTS_OVER_TIME) {
            catalog.entries.forEach(entry -> charts.addAll(TimeCharts.of(entry, catalog.entries.size())));
        }
        panels.forEach(this::power);
        return charts.stream()
                .filter(chart -> chart.size() > (chart.kind() == Kind.BARS ? 0 : 1))
                .toList();
    }

    static List<ReportPoint> frontierOf(List<ReportPoint> candidates) {
        return Pareto.frontier(
                candidates.stream().filter(entry -> entry.point.isClean()).toList(), ReportPoint::means);
    }

    private void frontier(String panel, Map<String, List<ReportPoint>> series) {
        List<ReportPoint> best =
                frontierOf(series.values().stream().flatMap(List::stream).toList());
        Function<ReportPoint, String> label = entry -> ReportPoint.joined(
                series.size() > 1 ? Text.oneLine(entry.series, 24) : "", entry.load.replace("concurrency ", "c="));
        List<Series> drawn = Copies.joined(
                List.of(new Series("frontier", marks(best, Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU, label))),
                Chart.seriesOf(series, all -> marks(all, Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU, entry -> "")));
        Chart chart = new Chart(
                "Pareto frontier", panel, Kind.FRONTIER, "Interactivity (tok/s/user)", "Throughput (tok/s/GPU)", drawn);
        if (!best.isEmpty() && chart.size() > 2) {
            charts.add(chart);
        }
    }

    private void latency(String panel, Map<String, List<ReportPoint>> series, Metric latency) {
        if (series.values().stream().anyMatch(entries -> entries.size() > 1) || series.size() > 2) {
            Function<ReportPoint, String> label = entry -> entry.point.isClean() ? "" : "lost requests";
            charts.add(new Chart(
                    "Latency against throughput",
                    ReportPoint.joined(MetricNames.title(latency), panel),
                    Kind.CURVES,
                    MetricNames.titleWithUnit(Metric.OUTPUT_THROUGHPUT),
                    MetricNames.titleWithUnit(latency),
                    Chart.seriesOf(series, entries -> marks(entries, Metric.OUTPUT_THROUGHPUT, latency, label))));
        }
    }

    private List<Mark> marks(List<ReportPoint> entries, Metric x, Metric y, Function<ReportPoint, String> label) {
        return entries.stream()
                .filter(entry -> entry.has(x) && entry.has(y))
                .map(entry -> new Mark(
                        entry.mean(x),
                        entry.mean(y),
                        entry.estimate(x).orElseThrow().error().orElse(Double.NaN),
                        x.equals(y)
                                ? Double.NaN
                                : entry.estimate(y).orElseThrow().error().orElse(Double.NaN),
                        label.apply(entry),
                        entry.description()))
                .toList();
    }

    /** What a million output tokens cost at each clean point, against how fast one user gets them. */
    List<Chart> costs(double gpuPrice) {
        List<Chart> costs = new ArrayList<>();
        catalog.panels()
                .forEach((panel, series) -> costs.add(new Chart(
                        "Cost against speed",
                        panel,
                        Kind.CURVES,
                        PER_USER,
                        "Cost (per million output tokens)",
                        Chart.seriesOf(
                                series,
                                entries -> entries.stream()
                                        .filter(entry -> entry.point.isClean()
                                                && entry.has(Metric.TOKENS_PER_USER)
                                                && Double.isFinite(entry.cost(gpuPrice)))
                                        .map(entry -> new Mark(
                                                entry.mean(Metric.TOKENS_PER_USER),
                                                entry.cost(gpuPrice),
                                                entry.load.replace("concurrency ", "c="),
                                                entry.description()))
                                        .toList()))));
        return costs.stream().filter(chart -> chart.size() > 0).toList();
    }

    /** Every point while they are few, and otherwise each series at its heaviest clean load. */
    private void percentiles(String panel, Map<String, List<ReportPoint>> series, Latency latency) {
        List<ReportPoint> all = series.values().stream().flatMap(List::stream).toList();
        Stream<ReportPoint> chosen = all.size() <= MAX_CURVES / 2
                ? all.stream()
                : series.values().stream().map(Charts::heaviestClean);
        boolean oneEach = all.size() == series.size() && all.size() <= MAX_CURVES;
        List<Series> curves = chosen.limit(MAX_CURVES)
                .map(entry ->
                        curve(oneEach ? entry.series : ReportPoint.joined(entry.series, entry.load), entry, latency))
                .toList();
        String name = latency.toString().toUpperCase(Locale.ROOT);
        String choice = ReportPoint.joined(name, panel);
        charts.add(
                new Chart("Latency percentiles", choice, Kind.PERCENTILES, "Percentile (%)", name + " (ms)", curves));
    }

    private static ReportPoint heaviestClean(List<ReportPoint> byLoad) {
        return byLoad.stream()
                .reduce((lighter, next) -> next.point.isClean() ? next : lighter)
                .orElseThrow();
    }

    private static Series curve(String name, ReportPoint entry, Latency latency) {
        List<Mark> marks = PERCENTILES.stream()
                .filter(percent -> entry.has(latency.percentile(percent)) && hasSamplesBeyond(entry, latency, percent))
                .map(percent -> new Mark(percent, entry.mean(latency.percentile(percent)), "", entry.description()))
                .toList();
        return new Series(name, marks);
    }

    private static boolean hasSamplesBeyond(ReportPoint entry, Latency latency, double percent) {
        return entry.point.runs().stream()
                .allMatch(run -> (double) latency.of(run).count() * (100 - percent) >= 99.9);
    }

    private void power(String panel, Map<String, List<ReportPoint>> series) {
        Function<ReportPoint, String> label = entry -> ReportPoint.joined(entry.series, entry.load);
        for (Metric metric : List.of(Metric.GPU_POWER, Metric.TOKENS_PER_JOULE)) {
            String choice = ReportPoint.joined(MetricNames.title(metric), panel);
            List<Series> bars = Chart.seriesOf(series, entries -> marks(entries, metric, metric, label));
            charts.add(new Chart("GPU power", choice, Kind.BARS, MetricNames.titleWithUnit(metric), "", bars));
        }
    }
}
