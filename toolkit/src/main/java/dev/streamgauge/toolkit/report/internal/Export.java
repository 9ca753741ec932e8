package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Document;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A report's points for programs and spreadsheets: every figure, unrounded. */
final class Export {
    private Export() {}

    static void points(ReportLayout catalog, List<Metric> shown, Document document) {
        List<Metric> metrics = List.copyOf(new LinkedHashSet<>(Copies.joined(shown, catalog.metrics())));
        List<String> traits = catalog.entries.stream()
                .flatMap(entry -> entry.traits.keySet().stream())
                .distinct()
                .toList();
        List<Metric> withErrors = metrics.stream()
                .filter(metric -> catalog.entries.stream().anyMatch(entry -> error(entry, metric) != null))
                .toList();
        List<@Nullable Object> header = new ArrayList<>(List.of(
                "point", "series", "lengths", "maxConcurrency", "requestsPerSecond", "runs", "clean", "simulated"));
        header.addAll(traits);
        metrics.forEach(metric -> header.add(metric.name() + " (" + metric.unit() + ")"));
        withErrors.forEach(metric -> header.add(metric.name() + " error (" + metric.unit() + ")"));
        header.add("warnings");
        document.csv.add(header);
        for (ReportPoint entry : catalog.entries) {
            List<@Nullable Object> row = new ArrayList<>(Arrays.asList(
                    entry.point.name(),
                    entry.series,
                    entry.lengths,
                    finite(entry.cap),
                    finite(entry.rate),
                    entry.runs().count(),
                    entry.point.isClean(),
                    entry.isSimulated()));
            traits.forEach(trait -> row.add(entry.traits.get(trait)));
            metrics.forEach(metric -> row.add(finite(entry.mean(metric))));
            withErrors.forEach(metric -> row.add(error(entry, metric)));
            List<String> warnings = findings(entry).stream()
                    .filter(Finding::isWarning)
                    .map(Finding::message)
                    .toList();
            row.add(String.join(
                    " ", Copies.joined(entry.point.failure().stream().toList(), warnings)));
            document.csv.add(row);
        }
        document.json.put(
                "points",
                catalog.entries.stream().map(entry -> point(entry, metrics)).toList());
    }

    /** A dashboard knows a series by its name, so that must be the same each night, as a file's name is not. */
    static void figures(List<ReportPoint> entries, List<Metric> shown, Document document) {
        Set<String> names = new HashSet<>();
        for (ReportPoint entry :
                entries.stream().filter(each -> each.point.isClean()).toList()) {
            String name = (names.add(entry.lastingName())
                            ? entry.lastingName()
                            : ReportPoint.joined(entry.lastingName(), entry.point.name()))
                    + (entry.isSimulated() ? " (simulated)" : "");
            shown.forEach(metric -> entry.estimate(metric)
                    .ifPresent(estimate -> document.figures.add(new Document.Figure(name, metric, estimate))));
        }
    }

    private static Object point(ReportPoint entry, List<Metric> metrics) {
        Map<String, Object> scores = new LinkedHashMap<>();
        for (Metric metric : metrics.stream().filter(entry::has).toList()) {
            Estimate estimate = entry.estimate(metric).orElseThrow();
            Json.Fields score = Json.object().with("mean", estimate.mean()).with("error", error(entry, metric));
            scores.put(metric.name(), score.with("count", estimate.count()).with("unit", metric.unit()));
        }
        return Json.object()
                .with("name", entry.point.name())
                .with("series", entry.series)
                .with("params", entry.point.params())
                .with("clean", entry.point.isClean())
                .with("failure", entry.point.failure().orElse(null))
                .with("scores", scores)
                .with("findings", SummaryFile.findingsAsJson(findings(entry)))
                .with("metadata", entry.metadata);
    }

    private static List<Finding> findings(ReportPoint entry) {
        return entry.runs().flatMap(run -> run.findings().stream()).distinct().toList();
    }

    private static @Nullable Double error(ReportPoint entry, Metric metric) {
        OptionalDouble error = entry.estimate(metric).map(Estimate::error).orElse(OptionalDouble.empty());
        return finite(error.orElse(Double.NaN));
    }

    static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
