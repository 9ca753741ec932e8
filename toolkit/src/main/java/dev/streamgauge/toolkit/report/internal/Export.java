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

/**
 * Adds a report's points to the machine-readable parts of its document: the CSV rows, the JSON fields and the dashboard
 * figures. No figure is rounded.
 */
final class Export {
    private Export() {}

    static void points(ReportLayout layout, List<Metric> shown, Document document) {
        List<Metric> metrics = List.copyOf(new LinkedHashSet<>(Copies.joined(shown, layout.metrics())));
        List<String> traits = layout.points.stream()
                .flatMap(point -> point.traits.keySet().stream())
                .distinct()
                .toList();
        List<Metric> withErrors = metrics.stream()
                .filter(metric -> layout.points.stream().anyMatch(point -> error(point, metric) != null))
                .toList();
        List<@Nullable Object> header = new ArrayList<>(List.of(
                "point", "series", "lengths", "maxConcurrency", "requestsPerSecond", "runs", "clean", "simulated"));
        header.addAll(traits);
        metrics.forEach(metric -> header.add(metric.name() + " (" + metric.unit() + ")"));
        withErrors.forEach(metric -> header.add(metric.name() + " error (" + metric.unit() + ")"));
        header.add("warnings");
        document.csv.add(header);
        for (ReportPoint point : layout.points) {
            List<@Nullable Object> row = new ArrayList<>(Arrays.asList(
                    point.data.name(),
                    point.series,
                    point.lengths,
                    finite(point.maxConcurrency),
                    finite(point.rate),
                    point.runs().count(),
                    point.data.isClean(),
                    point.isSimulated()));
            traits.forEach(trait -> row.add(point.traits.get(trait)));
            metrics.forEach(metric -> row.add(finite(point.mean(metric))));
            withErrors.forEach(metric -> row.add(error(point, metric)));
            List<String> warnings = findings(point).stream()
                    .filter(Finding::isWarning)
                    .map(Finding::message)
                    .toList();
            row.add(String.join(" ", Copies.joined(point.data.failure().stream().toList(), warnings)));
            document.csv.add(row);
        }
        document.json.put(
                "points",
                layout.points.stream().map(point -> point(point, metrics)).toList());
    }

    /**
     * Adds the dashboard figures. A dashboard identifies a series by its name, so the name must be the same each night,
     * which a file's name is not.
     */
    static void figures(List<ReportPoint> points, List<Metric> shown, Document document) {
        Set<String> names = new HashSet<>();
        for (ReportPoint point :
                points.stream().filter(each -> each.data.isClean()).toList()) {
            String name = (names.add(point.stableName())
                            ? point.stableName()
                            : ReportPoint.joined(point.stableName(), point.data.name()))
                    + (point.isSimulated() ? " (simulated)" : "");
            shown.forEach(metric -> point.estimate(metric)
                    .ifPresent(
                            estimate -> document.figures.add(new Document.Figure(name, metric, estimate, point.data))));
        }
    }

    private static Object point(ReportPoint point, List<Metric> metrics) {
        Map<String, Object> scores = new LinkedHashMap<>();
        for (Metric metric : metrics.stream().filter(point::has).toList()) {
            Estimate estimate = point.estimate(metric).orElseThrow();
            Json.Fields score = Json.object().with("mean", estimate.mean()).with("error", error(point, metric));
            scores.put(metric.name(), score.with("count", estimate.count()).with("unit", metric.unit()));
        }
        return Json.object()
                .with("name", point.data.name())
                .with("series", point.series)
                .with("params", point.data.params())
                .with("clean", point.data.isClean())
                .with("failure", point.data.failure().orElse(null))
                .with("scores", scores)
                .with("findings", SummaryFile.findingsAsJson(findings(point)))
                .with("metadata", point.metadata);
    }

    private static List<Finding> findings(ReportPoint point) {
        return point.runs().flatMap(run -> run.findings().stream()).distinct().toList();
    }

    private static @Nullable Double error(ReportPoint point, Metric metric) {
        OptionalDouble error = point.estimate(metric).map(Estimate::error).orElse(OptionalDouble.empty());
        return finite(error.orElse(Double.NaN));
    }

    static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
