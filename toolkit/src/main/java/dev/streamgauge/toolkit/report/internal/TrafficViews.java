package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.measure.Breakdown;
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
    private static final int MOST_TURNS = 40;
    private static final int MOST_CURVES = 8;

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

    static void addTo(Document document, Catalog catalog) {
        List<Entry> measured =
                Copies.filtered(catalog.entries, entry -> !entry.point.runs().isEmpty());
        List<Chart> charts = new ArrayList<>(byTurn(measured));

        List<Entry> mixes =
                Copies.filtered(measured, entry -> !first(entry).parts().isEmpty());
        List<Metric> figures = Copies.filtered(
                OF_A_PART,
                metric -> mixes.stream()
                        .anyMatch(mix -> first(mix).parts().stream().anyMatch(part -> mix.has(metric.ofPart(part)))));
        document.add(parts(mixes, figures));
        document.add(
                byScope("Replicas and adapters", "Sent to", Set.of(Slice.Kind.REPLICA, Slice.Kind.ADAPTER), measured));
        document.add(
                byScope("Stages and steady state", "Stretch", Set.of(Slice.Kind.STEADY, Slice.Kind.STAGE), measured));
        figures.forEach(metric -> charts.add(partBars(mixes, metric)));
        charts.stream().filter(chart -> chart.size() > 1).forEach(document.charts::add);
    }

    private static RunResult first(Entry entry) {
        return entry.point.runs().get(0);
    }

    private static List<Chart> byTurn(List<Entry> entries) {
        List<Entry> talking = entries.stream()
                .filter(entry -> entry.has(Metric.CONVERSATION_THROUGHPUT))
                .toList();
        List<Chart> charts = new ArrayList<>();
        for (Metric metric : List.of(Latency.TTFT.median(), Latency.TTFT.percentile(99), Metric.CACHE_HIT_RATE)) {
            for (int from = 0; from < talking.size(); from += MOST_CURVES) {
                List<Entry> some = talking.subList(from, Math.min(talking.size(), from + MOST_CURVES));
                String choice = MetricNames.title(metric)
                        + (talking.size() > MOST_CURVES
                                ? ", from " + some.get(0).description()
                                : "");
                charts.add(new Chart(
                        "By turn",
                        choice,
                        Kind.CURVES,
                        "Turn (count)",
                        MetricNames.titleWithUnit(metric),
                        Copies.mapped(some, entry -> curve(entry, metric))));
            }
        }
        return charts;
    }

    private static Series curve(Entry entry, Metric metric) {
        List<Mark> marks = Breakdown.turnsOf(first(entry), MOST_TURNS).stream()
                .filter(turn -> entry.has(metric.ofTurn(turn)))
                .map(turn -> new Mark(turn, entry.mean(metric.ofTurn(turn)), "", entry.description()))
                .toList();
        return new Series(Entry.joined(entry.series, entry.load), marks);
    }

    private static Table parts(List<Entry> mixes, List<Metric> figures) {
        List<List<Cell>> rows = new ArrayList<>();
        for (Entry mix : mixes) {
            first(mix)
                    .parts()
                    .forEach(part -> rows.add(Copies.joined(
                            List.of(Cell.of(mix.description()), Cell.of(part)),
                            Copies.mapped(figures, metric -> mix.cell(metric.ofPart(part))))));
        }
        return new Table(
                "Parts of each mix",
                Copies.joined(List.of("Point", "Part"), Copies.mapped(figures, MetricNames::titleWithUnit)),
                2,
                rows);
    }

    private static Table byScope(String title, String heading, Set<Slice.Kind> kinds, List<Entry> entries) {
        List<Metric> figures = Copies.filtered(
                Breakdown.LISTED_FOR_A_TARGET, metric -> entries.stream().anyMatch(entry -> entry.has(metric)));
        List<List<Cell>> rows = new ArrayList<>();
        for (Entry entry : entries) {
            first(entry).scores().metrics().stream()
                    .flatMap(metric -> Metrics.sliceOf(metric).stream())
                    .filter(scope -> kinds.contains(scope.kind()))
                    .distinct()
                    .forEach(target -> rows.add(Copies.joined(
                            List.of(Cell.of(entry.description()), Cell.of(target.toString())),
                            Copies.mapped(figures, metric -> entry.cell(Metrics.of(target, metric))))));
        }
        return new Table(
                title,
                Copies.joined(List.of("Point", heading), Copies.mapped(figures, MetricNames::titleWithUnit)),
                2,
                rows);
    }

    private static Chart partBars(List<Entry> mixes, Metric metric) {
        Map<String, List<Mark>> byPart = new LinkedHashMap<>();
        for (Entry mix : mixes) {
            for (String part : Copies.filtered(first(mix).parts(), name -> mix.has(metric.ofPart(name)))) {
                Estimate figure = mix.estimate(metric.ofPart(part)).orElseThrow();
                String label = mixes.size() == 1 ? part : Entry.joined(part, mix.series, mix.load);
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
