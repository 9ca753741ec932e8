package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.SentRequests;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Arranges a report's points for display. Runs that repeat one another become one point, points that can share a chart
 * form a panel, and the points of a panel that differ only in their load form a series. It also describes each point's
 * prompt and reply lengths, chooses the metrics to show, and gathers the points' findings.
 */
final class ReportLayout {

    private static final Comparator<ReportPoint> BY_LOAD = Comparator.<ReportPoint>comparingDouble(point -> point.rate)
            .thenComparingDouble(ReportPoint::speed)
            .thenComparingDouble(point -> point.maxConcurrency)
            .thenComparingDouble(ReportPoint::meanInFlight);

    final List<ReportPoint> points;

    /** These are the same points by side: one list for an overview, and two for a comparison of A and B. */
    final List<List<ReportPoint>> sides;

    ReportLayout(List<Found> found, View view) {
        this(view, List.of(found));
    }

    ReportLayout(View view, List<List<Found>> found) {
        List<List<ReportPoint>> single = found.stream()
                .map(side -> side.stream()
                        .map(each -> new ReportPoint(each, view.gpus()))
                        .toList())
                .toList();
        assignLengths(measured(single));
        sides = single.stream().map(side -> joinRepeats(side, found.size() > 1)).toList();
        points = sides.stream().flatMap(List::stream).toList();
        assignPanels(measured(sides), view.groupBy());
        view.groupBy().forEach(key -> SeriesGrouping.requireKnown(key, measured(sides)));
        sides.forEach(side -> new SeriesGrouping(side).assign(view.groupBy()));
    }

    private static List<ReportPoint> measured(List<List<ReportPoint>> sides) {
        return sides.stream().flatMap(List::stream).filter(ReportPoint::hasRuns).toList();
    }

    /**
     * Describes each point's prompt and reply lengths. Our own runs record their dataset. Other tools give only totals,
     * so if any run is imported, all points are described by their mean lengths.
     */
    private static void assignLengths(List<ReportPoint> measured) {
        boolean described = measured.stream().noneMatch(point -> point.metadata.containsKey("source.format"));
        Map<List<Double>, String> names = new LinkedHashMap<>();
        for (ReportPoint point : measured) {
            double requests = point.mean(Metric.SUCCESSFUL_REQUESTS);
            List<Double> means =
                    List.of(point.mean(Metric.INPUT_TOKENS) / requests, point.mean(Metric.OUTPUT_TOKENS) / requests);
            if (described || !means.stream().allMatch(Double::isFinite)) {
                point.lengths = point.statedDataset();
            } else {
                List<Double> like = names.keySet().stream()
                        .filter(other -> IntStream.of(0, 1)
                                .noneMatch(i -> SentRequests.areDifferentLengths(other.get(i), means.get(i))))
                        .findFirst()
                        .orElse(means);
                point.lengths = names.computeIfAbsent(
                        like,
                        first -> "about " + Math.round(first.get(0)) + " in, " + Math.round(first.get(1)) + " out");
            }
        }
    }

    /**
     * Joins the runs that record the same settings into one point, so that it gets an error bar.
     *
     * <p>A sweep's points already hold their repeats. Runs that could be the A and B of a comparison are kept apart
     * too: the only two runs, pasted tables, and files that were named one by one. That doubt is gone when the list is
     * known to be one side of a comparison. Runs that do not record their load are never joined, since it may differ.
     */
    private static List<ReportPoint> joinRepeats(List<ReportPoint> side, boolean isOneSide) {
        Predicate<ReportPoint> standsAlone = point -> point.found.sweep() != null
                || point.hasUnknownLoad()
                || (!isOneSide && (side.size() == 2 || point.isPasted()));
        Function<ReportPoint, Object> settings = point -> standsAlone.test(point)
                ? point
                : List.of(point.traits, point.lengths, point.workload(), isOneSide ? "" : point.found.input());
        return side.stream().collect(Copies.groupedBy(settings)).values().stream()
                .map(ReportPoint::ofRepeats)
                .toList();
    }

    private static void assignPanels(List<ReportPoint> measured, List<String> groupBy) {
        ToLongFunction<String> values = key ->
                measured.stream().map(point -> point.value(key)).distinct().count();
        boolean byLengths =
                measured.stream().map(point -> point.lengths).distinct().count() > 1;
        // Do not split by model when engines are compared, because they often give one model different names.
        boolean byModel = values.applyAsLong("model") > 1
                && values.applyAsLong("model") < measured.size()
                && !groupBy.contains("model")
                && Stream.of("engine", "framework", "server").allMatch(key -> values.applyAsLong(key) == 1);
        measured.forEach(point ->
                point.panel = ReportPoint.joined(byModel ? point.value("model") : "", byLengths ? point.lengths : ""));
    }

    /** Returns the series of each panel, with the points of each series from the lightest load to the heaviest. */
    Map<String, Map<String, List<ReportPoint>>> panels() {
        Map<String, Map<String, List<ReportPoint>>> panels = new LinkedHashMap<>();
        measured(sides)
                .forEach(point -> panels.computeIfAbsent(point.panel, name -> new LinkedHashMap<>())
                        .computeIfAbsent(point.series, name -> new ArrayList<>())
                        .add(point));
        panels.values().forEach(series -> series.values().forEach(curve -> curve.sort(BY_LOAD)));
        return panels;
    }

    /** Returns every metric that some run lists. */
    List<Metric> metrics() {
        return points.stream()
                .flatMap(ReportPoint::runs)
                .flatMap(run -> run.scores().metrics().stream())
                .distinct()
                .toList();
    }

    /**
     * Returns the default metrics that are present, followed by those that are special to these runs, such as
     * accuracies.
     */
    List<Metric> metricsToShow(List<Metric> defaults) {
        return Stream.concat(
                        defaults.stream().filter(metric -> points.stream().anyMatch(point -> point.has(metric))),
                        metrics().stream()
                                .filter(metric -> !MetricNames.isUsual(metric) && !SampledMetric.isCompanion(metric)))
                .toList();
    }

    /** Returns each distinct finding once, with the points that it applies to. */
    List<Finding> findings() {
        Map<Finding, Set<String>> where = new LinkedHashMap<>();
        for (ReportPoint point : points) {
            List<Finding> own = new ArrayList<>();
            Optional<String> failure = point.data
                    .failure()
                    .filter(why -> ((PointData) point.data).unfinished() != null || !point.hasRuns())
                    .map(why -> Text.oneLine(Text.firstLine(why), 600));
            failure.ifPresent(why -> own.add(Finding.warning(Finding.Kind.INCOMPLETE, why)));
            Set<Finding.Kind> seenKinds = new HashSet<>();
            // A point's percentiles are pooled, so a short run lacks no samples if a longer one has enough.
            if (point.runs().anyMatch(run -> !run.has(Finding.Kind.FEW_SAMPLES))) {
                seenKinds.add(Finding.Kind.FEW_SAMPLES);
            }
            for (Summary run : point.runs().toList()) {
                // Keep each kind of finding from one run only, since later iterations repeat it with other numbers.
                own.addAll(run.findings().stream()
                        .filter(finding -> !seenKinds.contains(finding.kind()))
                        .toList());
                run.findings().forEach(finding -> seenKinds.add(finding.kind()));
            }
            own.forEach(finding ->
                    where.computeIfAbsent(finding, key -> new LinkedHashSet<>()).add(point.description()));
        }
        return Findings.located(where, points.size());
    }
}
