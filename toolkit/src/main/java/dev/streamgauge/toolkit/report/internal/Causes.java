package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Attribution;
import dev.streamgauge.internal.compare.Subtraction;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Adds to a comparison why its latencies changed: as sentences, as a table and a chart of each part's change, and with the servers' own figures. */
final class Causes {
    private static final List<Metric> SERVER_FIGURES = List.of(
            Metric.PEAK_QUEUE,
            Metric.PEAK_RUNNING,
            Metric.BATCH_SIZE,
            Metric.PEAK_KV_CACHE_USE,
            Metric.PREEMPTIONS,
            Metric.PREFIX_CACHE_HIT_RATE,
            Metric.ACCEPTANCE_LENGTH);

    private final List<PairedPoints.Pair> pairs;
    private final List<Explained> explained = new ArrayList<>();

    /** The attribution of one mean latency at one pair of points. */
    private record Explained(PairedPoints.Pair pair, Attribution why) {
        Metric metric() {
            return why.total().metric();
        }

        double share() {
            return why.causes().isEmpty()
                    ? -1
                    : Math.abs(why.total().value()) / why.total().before().value();
        }
    }

    /** The pairs must be comparable. The latency behind {@code subject} is explained first. */
    Causes(List<PairedPoints.Pair> pairs, Metric subject) {
        this.pairs = pairs;
        Latency first = Attribution.latencyBehind(subject).orElse(Latency.TTFT);
        List<Latency> latencies = Stream.concat(Stream.of(first), TimePart.LATENCIES.stream())
                .distinct()
                .toList();
        for (PairedPoints.Pair pair : pairs) {
            latencies.forEach(latency -> Attribution.of(pair.a(), pair.b(), latency)
                    .ifPresent(why -> explained.add(new Explained(pair, why))));
        }
    }

    /** Explains the pair whose latency changed most. {@code namesPoint} says whether the comparison has other points too. */
    List<String> answer(boolean namesPoint) {
        Optional<Explained> largest = explained.stream().max(Comparator.comparingDouble(Explained::share));
        if (largest.isEmpty()) {
            return List.of();
        }
        List<Attribution> all = explained.stream()
                .filter(each -> each.pair.name().equals(largest.get().pair.name()))
                .map(Explained::why)
                .toList();
        List<Attribution> found =
                all.stream().filter(why -> !why.causes().isEmpty()).toList();
        if (found.isEmpty()) {
            return List.of(all.get(0).toString());
        }
        List<String> lines = new ArrayList<>(List.of(found.get(0).toString()));
        found.stream()
                .skip(1)
                .map(why -> why.withoutEvidenceOf(found.get(0)))
                .filter(why -> !why.parts().isEmpty()
                        || !why.causes().get(0).evidence().isEmpty())
                .forEach(why -> lines.add(why.toString()));
        if (namesPoint) {
            lines.add(0, "Latency changed most at " + largest.get().pair.name() + ".");
        }
        return lines;
    }

    void addTo(Document document) {
        Table parts =
                new Table("Where the time went", 3, "Point", "Latency", "Part", "A (ms)", "B (ms)", "Difference (ms)");
        List<Object> causes = new ArrayList<>();
        List<Object> split = new ArrayList<>();
        for (Explained each : explained) {
            each.why.parts().forEach((part, change) -> {
                parts.add(
                        Cell.of(each.pair.name()),
                        Cell.of(MetricNames.title(each.metric())),
                        Cell.of(part.key),
                        figure(change.before().value()),
                        figure(change.after().value()),
                        new Cell(change.figures(), change.value()));
                split.add(asJson(each, part, change));
            });
            each.why
                    .causes()
                    .forEach(cause -> causes.add(
                            asJson(each, cause.part(), cause.change()).with("evidence", cause.evidence())));
        }
        explained.stream()
                .filter(each -> !each.why.parts().isEmpty())
                .sorted(Comparator.comparing(each -> each.why.causes().isEmpty()))
                .forEach(each -> document.charts.add(bars(each)));
        document.add(parts);
        document.add(serverFigures());
        document.json.put("causes", causes);
        document.json.put("timeSplit", split);
    }

    private static Cell figure(double value) {
        return new Cell(Text.figure(value), value);
    }

    private static Json.Fields asJson(Explained of, TimePart part, Subtraction change) {
        return Json.object()
                .with("point", of.pair.name())
                .with("metric", of.metric().name())
                .with("part", part.key)
                .with("millis", change.value())
                .with("errorMillis", Export.finite(change.error().orElse(Double.NaN)))
                .with("aMillis", change.before().value())
                .with("bMillis", change.after().value());
    }

    /** Only a cause is coloured as better or worse. */
    private Chart bars(Explained each) {
        Map<String, List<Mark>> marks = new LinkedHashMap<>();
        each.why.parts().forEach((part, change) -> {
            Verdict verdict = change.value() > 0 ? Verdict.WORSE : Verdict.BETTER;
            boolean isCause = each.why.causes().stream().anyMatch(cause -> cause.part() == part);
            String tip = Text.figure(change.before().value()) + " to "
                    + Text.figure(change.after().value()) + " ms " + part.place;
            marks.computeIfAbsent(isCause ? verdict.toString() : "not a cause", key -> new ArrayList<>())
                    .add(new Mark(
                            change.value(),
                            List.of(TimePart.values()).indexOf(part),
                            change.error().orElse(Double.NaN),
                            part.key,
                            tip));
        });
        return new Chart(
                "Where the change lies",
                ReportPoint.joined(MetricNames.title(each.metric()), pairs.size() > 1 ? each.pair.name() : ""),
                Chart.Kind.BARS,
                "Change, with its 95% interval (ms)",
                "",
                Chart.seriesOf(marks, bars -> bars));
    }

    /** A figure that is zero on both sides is left out. */
    private Table serverFigures() {
        Table table = new Table("Server figures", 2, "Point", "Metric", "A", "B", "Difference");
        for (PairedPoints.Pair pair : pairs) {
            for (Metric metric : SERVER_FIGURES) {
                Optional<Estimate> a = pair.a().estimate(metric);
                Optional<Estimate> b = pair.b().estimate(metric);
                if (a.isPresent()
                        && b.isPresent()
                        && (a.get().mean() != 0 || b.get().mean() != 0)) {
                    Subtraction change = Subtraction.between(pair.a(), pair.b(), metric);
                    table.add(
                            Cell.of(pair.name()),
                            Cell.of(MetricNames.titleWithUnit(metric)),
                            Cell.of(a),
                            Cell.of(b),
                            new Cell(change.figures(), change.value()));
                }
            }
        }
        return table;
    }
}
