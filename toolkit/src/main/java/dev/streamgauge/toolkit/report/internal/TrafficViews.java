package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.measure.BreakdownTables;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Kind;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Chart.Series;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Adds the tables and charts that break a point's figures down: by conversation turn, by part of a mix, by replica or
 * adapter, and by stage or steady state.
 */
final class TrafficViews {
    private static final int MAX_TURNS = 40;
    private static final int MAX_CURVES = 8;

    private static final List<Metric> PART_METRICS = List.of(
            Metric.REQUEST_THROUGHPUT,
            Metric.OUTPUT_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Latency.TTFT.median(),
            Latency.TTFT.percentile(99),
            Latency.TPOT.percentile(99),
            Latency.E2EL.percentile(99),
            Metric.FAILED_REQUESTS,
            Metric.GOODPUT);

    private TrafficViews() {}

    static void addTo(Document document, ReportLayout layout) {
        List<ReportPoint> measured = layout.points.stream()
                .filter(point -> !point.data.runs().isEmpty())
                .toList();
        List<Chart> charts = new ArrayList<>(byTurn(measured));

        List<ReportPoint> mixes = measured.stream()
                .filter(point -> !firstRun(point).parts().isEmpty())
                .toList();
        List<Metric> figures = PART_METRICS.stream()
                .filter(metric -> mixes.stream()
                        .anyMatch(mix -> firstRun(mix).parts().stream().anyMatch(part -> mix.has(metric.ofPart(part)))))
                .toList();
        document.add(parts(mixes, figures));
        document.add(
                bySlice("Replicas and adapters", "Sent to", Set.of(Slice.Kind.REPLICA, Slice.Kind.ADAPTER), measured));
        document.add(bySlice("Workers and roles", "Served by", Set.of(Slice.Kind.WORKER, Slice.Kind.ROLE), measured));
        document.add(
                bySlice("Stages and steady state", "Stretch", Set.of(Slice.Kind.STEADY, Slice.Kind.STAGE), measured));
        figures.forEach(metric -> charts.add(partBars(mixes, metric)));
        charts.stream().filter(chart -> chart.size() > 1).forEach(document.charts::add);
    }

    private static RunResult firstRun(ReportPoint point) {
        return point.data.runs().get(0);
    }

    private static List<Chart> byTurn(List<ReportPoint> points) {
        List<ReportPoint> conversations = points.stream()
                .filter(point -> point.has(Metric.CONVERSATION_THROUGHPUT))
                .toList();
        List<Chart> charts = new ArrayList<>();
        for (Metric metric : List.of(Latency.TTFT.median(), Latency.TTFT.percentile(99), Metric.CACHE_HIT_RATE)) {
            for (int from = 0; from < conversations.size(); from += MAX_CURVES) {
                List<ReportPoint> some = conversations.subList(from, Math.min(conversations.size(), from + MAX_CURVES));
                String choice = MetricNames.title(metric)
                        + (conversations.size() > MAX_CURVES
                                ? ", from " + some.get(0).description()
                                : "");
                charts.add(new Chart(
                        "By turn",
                        choice,
                        Kind.CURVES,
                        "Turn (count)",
                        MetricNames.titleWithUnit(metric),
                        some.stream().map(point -> curve(point, metric)).toList()));
            }
        }
        return charts;
    }

    private static Series curve(ReportPoint point, Metric metric) {
        List<Mark> marks = BreakdownTables.turnsOf(firstRun(point), MAX_TURNS).stream()
                .filter(turn -> point.has(metric.ofTurn(turn)))
                .map(turn -> new Mark(turn, point.mean(metric.ofTurn(turn)), "", point.description()))
                .toList();
        return new Series(ReportPoint.joined(point.series, point.load), marks);
    }

    private static Table parts(List<ReportPoint> mixes, List<Metric> figures) {
        List<List<Cell>> rows = new ArrayList<>();
        for (ReportPoint mix : mixes) {
            firstRun(mix)
                    .parts()
                    .forEach(part -> rows.add(Copies.joined(
                            List.of(Cell.of(mix.description()), Cell.of(part)),
                            figures.stream()
                                    .map(metric -> mix.cell(metric.ofPart(part)))
                                    .toList())));
        }
        return new Table(
                "Parts of each mix",
                Copies.joined(
                        List.of("Point", "Part"),
                        figures.stream().map(MetricNames::titleWithUnit).toList()),
                2,
                rows);
    }

    private static Table bySlice(String title, String heading, Set<Slice.Kind> kinds, List<ReportPoint> points) {
        List<Metric> figures = (kinds.contains(Slice.Kind.WORKER)
                        ? BreakdownTables.SHOWN_FOR_A_WORKER
                        : BreakdownTables.LISTED_FOR_A_TARGET)
                .stream()
                        .filter(metric -> points.stream().anyMatch(point -> point.has(metric)))
                        .toList();
        List<List<Cell>> rows = new ArrayList<>();
        for (ReportPoint point : points) {
            firstRun(point).scores().metrics().stream()
                    .flatMap(metric -> Metrics.sliceOf(metric).stream())
                    .filter(slice -> kinds.contains(slice.kind()))
                    .distinct()
                    .forEach(slice -> rows.add(Copies.joined(
                            List.of(
                                    Cell.of(point.description()),
                                    Cell.of(BreakdownTables.nameOf(slice, firstRun(point)))),
                            figures.stream()
                                    .map(metric -> point.cell(Metrics.of(slice, metric)))
                                    .toList())));
        }
        return new Table(
                title,
                Copies.joined(
                        List.of("Point", heading),
                        figures.stream().map(MetricNames::titleWithUnit).toList()),
                2,
                rows);
    }

    private static Chart partBars(List<ReportPoint> mixes, Metric metric) {
        Map<String, List<Mark>> byPart = new LinkedHashMap<>();
        for (ReportPoint mix : mixes) {
            for (String part : firstRun(mix).parts().stream()
                    .filter(name -> mix.has(metric.ofPart(name)))
                    .toList()) {
                Estimate figure = mix.estimate(metric.ofPart(part)).orElseThrow();
                String label = mixes.size() == 1 ? part : ReportPoint.joined(part, mix.series, mix.load);
                byPart.computeIfAbsent(part, name -> new ArrayList<>())
                        .add(new Mark(
                                figure.mean(),
                                figure.mean(),
                                figure.error().orElse(Double.NaN),
                                label,
                                mix.description()));
            }
        }
        return new Chart(
                "Parts side by side",
                MetricNames.title(metric),
                Kind.BARS,
                MetricNames.titleWithUnit(metric),
                "",
                Chart.seriesOf(byPart, marks -> marks));
    }
}
