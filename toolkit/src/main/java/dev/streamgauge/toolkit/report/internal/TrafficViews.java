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

/** What a report shows of conversations, of mixes, of replicas and adapters, and of stages and steady states. */
final class TrafficViews {
    private static final int MAX_TURNS_BOUND = 40;
    private static final int MAX_CURVES = 8;

    private static final List<Metric> OF_A_PART = List.of(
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

    static void addTo(Document document, ReportLayout catalog) {
        List<ReportPoint> measured = catalog.entries.stream()
                .filter(entry -> !entry.point.runs().isEmpty())
                .toList();
        List<Chart> charts = new ArrayList<>(byTurn(measured));

        List<ReportPoint> mixes = measured.stream()
                .filter(entry -> !first(entry).parts().isEmpty())
                .toList();
        List<Metric> figures = OF_A_PART.stream()
                .filter(metric -> mixes.stream()
                        .anyMatch(mix -> first(mix).parts().stream().anyMatch(part -> mix.has(metric.ofPart(part)))))
                .toList();
        document.add(parts(mixes, figures));
        document.add(
                byScope("Replicas and adapters", "Sent to", Set.of(Slice.Kind.REPLICA, Slice.Kind.ADAPTER), measured));
        document.add(
                byScope("Stages and steady state", "Stretch", Set.of(Slice.Kind.STEADY, Slice.Kind.STAGE), measured));
        figures.forEach(metric -> charts.add(partBars(mixes, metric)));
        charts.stream().filter(chart -> chart.size() > 1).forEach(document.charts::add);
    }

    private static RunResult first(ReportPoint entry) {
        return entry.point.runs().get(0);
    }

    private static List<Chart> byTurn(List<ReportPoint> entries) {
        List<ReportPoint> talking = entries.stream()
                .filter(entry -> entry.has(Metric.CONVERSATION_THROUGHPUT))
                .toList();
        List<Chart> charts = new ArrayList<>();
        for (Metric metric : List.of(Latency.TTFT.median(), Latency.TTFT.percentile(99), Metric.CACHE_HIT_RATE)) {
            for (int from = 0; from < talking.size(); from += MAX_CURVES) {
                List<ReportPoint> some = talking.subList(from, Math.min(talking.size(), from + MAX_CURVES));
                String choice = MetricNames.title(metric)
                        + (talking.size() > MAX_CURVES ? ", from " + some.get(0).description() : "");
                charts.add(new Chart(
                        "By turn",
                        choice,
                        Kind.CURVES,
                        "Turn (count)",
                        MetricNames.titleWithUnit(metric),
                        some.stream().map(entry -> curve(entry, metric)).toList()));
            }
        }
        return charts;
    }

    private static Series curve(ReportPoint entry, Metric metric) {
        List<Mark> marks = BreakdownTables.turnsOf(first(entry), MAX_TURNS_BOUND).stream()
                .filter(turn -> entry.has(metric.ofTurn(turn)))
                .map(turn -> new Mark(turn, entry.mean(metric.ofTurn(turn)), "", entry.description()))
                .toList();
        return new Series(ReportPoint.joined(entry.series, entry.load), marks);
    }

    private static Table parts(List<ReportPoint> mixes, List<Metric> figures) {
        List<List<Cell>> rows = new ArrayList<>();
        for (ReportPoint mix : mixes) {
            first(mix)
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

    private static Table byScope(String title, String heading, Set<Slice.Kind> kinds, List<ReportPoint> entries) {
        List<Metric> figures = BreakdownTables.LISTED_FOR_A_TARGET.stream()
                .filter(metric -> entries.stream().anyMatch(entry -> entry.has(metric)))
                .toList();
        List<List<Cell>> rows = new ArrayList<>();
        for (ReportPoint entry : entries) {
            first(entry).scores().metrics().stream()
                    .flatMap(metric -> Metrics.sliceOf(metric).stream())
                    .filter(scope -> kinds.contains(scope.kind()))
                    .distinct()
                    .forEach(target -> rows.add(Copies.joined(
                            List.of(Cell.of(entry.description()), Cell.of(target.toString())),
                            figures.stream()
                                    .map(metric -> entry.cell(Metrics.of(target, metric)))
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
            for (String part : first(mix).parts().stream()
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
