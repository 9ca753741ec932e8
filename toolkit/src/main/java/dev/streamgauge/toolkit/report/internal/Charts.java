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
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Builds the charts of a report, such as the Pareto frontier and latency against throughput. A chart is left out if the
 * results lack its data.
 */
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

    /**
     * A report with more points has no timelines, since nobody would look through them and they would be most of the
     * page.
     */
    private static final int MAX_POINTS_WITH_TIMELINES = 100;

    private final ReportLayout layout;

    private final List<Chart> charts = new ArrayList<>();

    Charts(ReportLayout layout) {
        this.layout = layout;
    }

    /** Returns the charts of an overview, in which each point has timelines of its own. */
    List<Chart> all() {
        int count = layout.points.size();
        return withTimelines(
                point -> TimeCharts.of(Map.of("", point.data), count > 1 ? point.description() : "", count));
    }

    /** Returns the charts of a comparison, in which both sides of a pair share their timelines. */
    List<Chart> comparing(List<PairedPoints.Pair> pairs) {
        return withTimelines(point -> pairs.stream()
                .filter(pair -> pair.a() == point.data)
                .flatMap(pair -> TimeCharts.of(
                        new TreeMap<>(Map.of("A", pair.a(), "B", pair.b())),
                        pairs.size() > 1 ? pair.name() : "",
                        layout.points.size())
                        .stream())
                .toList());
    }

    private List<Chart> withTimelines(Function<ReportPoint, List<Chart>> timelines) {
        Map<String, Map<String, List<ReportPoint>>> panels = layout.panels();
        panels.forEach(this::frontier);
        panels.forEach((panel, series) -> AGAINST_THROUGHPUT.forEach(metric -> latency(panel, series, metric)));
        panels.forEach(
                (panel, series) -> ResultTable.LATENCIES.forEach(latency -> percentiles(panel, series, latency)));
        if (layout.points.size() <= MAX_POINTS_WITH_TIMELINES) {
            InputLengthChart.of(layout.points).ifPresent(charts::add);
            layout.points.forEach(point -> charts.addAll(timelines.apply(point)));
        }
        panels.forEach(this::power);
        return charts.stream()
                .filter(chart -> chart.size() > (chart.kind() == Kind.BARS ? 0 : 1))
                .toList();
    }

    static List<ReportPoint> frontierOf(List<ReportPoint> candidates) {
        return Pareto.frontier(
                candidates.stream().filter(point -> point.data.isClean()).toList(), ReportPoint::means);
    }

    private void frontier(String panel, Map<String, List<ReportPoint>> series) {
        List<ReportPoint> best =
                frontierOf(series.values().stream().flatMap(List::stream).toList());
        Function<ReportPoint, String> label = point -> ReportPoint.joined(
                series.size() > 1 ? Text.oneLine(point.series, 24) : "", point.load.replace("concurrency ", "c="));
        List<Series> drawn = Copies.joined(
                List.of(new Series("frontier", marks(best, Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU, label))),
                Chart.seriesOf(series, all -> marks(all, Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU, point -> "")));
        Chart chart = new Chart(
                "Pareto frontier", panel, Kind.FRONTIER, "Interactivity (tok/s/user)", "Throughput (tok/s/GPU)", drawn);
        if (!best.isEmpty() && chart.size() > 2) {
            charts.add(chart);
        }
    }

    private void latency(String panel, Map<String, List<ReportPoint>> series, Metric latency) {
        if (series.values().stream().anyMatch(points -> points.size() > 1) || series.size() > 2) {
            Function<ReportPoint, String> label = point -> point.data.isClean() ? "" : "lost requests";
            charts.add(new Chart(
                    "Latency against throughput",
                    ReportPoint.joined(MetricNames.title(latency), panel),
                    Kind.CURVES,
                    MetricNames.titleWithUnit(Metric.OUTPUT_THROUGHPUT),
                    MetricNames.titleWithUnit(latency),
                    Chart.seriesOf(series, points -> marks(points, Metric.OUTPUT_THROUGHPUT, latency, label))));
        }
    }

    private List<Mark> marks(List<ReportPoint> points, Metric x, Metric y, Function<ReportPoint, String> label) {
        return points.stream()
                .filter(point -> point.has(x) && point.has(y))
                .map(point -> new Mark(
                        point.mean(x),
                        point.mean(y),
                        point.estimate(x).orElseThrow().error().orElse(Double.NaN),
                        x.equals(y)
                                ? Double.NaN
                                : point.estimate(y).orElseThrow().error().orElse(Double.NaN),
                        label.apply(point),
                        point.description()))
                .toList();
    }

    /**
     * Charts the cost of a million output tokens at each clean point against the tokens per second that one user gets.
     */
    List<Chart> costs(double gpuPrice) {
        List<Chart> costs = new ArrayList<>();
        layout.panels()
                .forEach((panel, series) -> costs.add(new Chart(
                        "Cost against speed",
                        panel,
                        Kind.CURVES,
                        PER_USER,
                        "Cost (per million output tokens)",
                        Chart.seriesOf(
                                series,
                                points -> points.stream()
                                        .filter(point -> point.data.isClean()
                                                && point.has(Metric.TOKENS_PER_USER)
                                                && Double.isFinite(point.cost(gpuPrice)))
                                        .map(point -> new Mark(
                                                point.mean(Metric.TOKENS_PER_USER),
                                                point.cost(gpuPrice),
                                                point.load.replace("concurrency ", "c="),
                                                point.description()))
                                        .toList()))));
        return costs.stream().filter(chart -> chart.size() > 0).toList();
    }

    /**
     * Charts the latency percentiles of every point if there are few, and otherwise of each series at its heaviest
     * clean load.
     */
    private void percentiles(String panel, Map<String, List<ReportPoint>> series, Latency latency) {
        List<ReportPoint> all = series.values().stream().flatMap(List::stream).toList();
        Stream<ReportPoint> chosen = all.size() <= MAX_CURVES / 2
                ? all.stream()
                : series.values().stream().map(Charts::heaviestClean);
        boolean oneEach = all.size() == series.size() && all.size() <= MAX_CURVES;
        List<Series> curves = chosen.limit(MAX_CURVES)
                .map(point ->
                        curve(oneEach ? point.series : ReportPoint.joined(point.series, point.load), point, latency))
                .toList();
        String name = latency.toString().toUpperCase(Locale.ROOT);
        String choice = ReportPoint.joined(name, panel);
        charts.add(
                new Chart("Latency percentiles", choice, Kind.PERCENTILES, "Percentile (%)", name + " (ms)", curves));
    }

    private static ReportPoint heaviestClean(List<ReportPoint> byLoad) {
        return byLoad.stream()
                .reduce((lighter, next) -> next.data.isClean() ? next : lighter)
                .orElseThrow();
    }

    private static Series curve(String name, ReportPoint point, Latency latency) {
        List<Mark> marks = PERCENTILES.stream()
                .filter(percent -> point.has(latency.percentile(percent)) && hasSamplesBeyond(point, latency, percent))
                .map(percent -> new Mark(percent, point.mean(latency.percentile(percent)), "", point.description()))
                .toList();
        return new Series(name, marks);
    }

    private static boolean hasSamplesBeyond(ReportPoint point, Latency latency, double percent) {
        return point.data.runs().stream()
                .allMatch(run -> (double) latency.of(run).count() * (100 - percent) >= 99.9);
    }

    private void power(String panel, Map<String, List<ReportPoint>> series) {
        Function<ReportPoint, String> label = point -> ReportPoint.joined(point.series, point.load);
        for (Metric metric : List.of(Metric.GPU_POWER, Metric.TOKENS_PER_JOULE)) {
            String choice = ReportPoint.joined(MetricNames.title(metric), panel);
            List<Series> bars = Chart.seriesOf(series, points -> marks(points, metric, metric, label));
            charts.add(new Chart("GPU power", choice, Kind.BARS, MetricNames.titleWithUnit(metric), "", bars));
        }
    }
}
