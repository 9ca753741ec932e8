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
 * A report's points, arranged for showing. Runs that repeat one another become one point, points that can share a chart
 * form a panel, and the points of a panel that differ only in their load form a series.
 */
final class ReportLayout {

    private static final Comparator<ReportPoint> BY_LOAD = Comparator.<ReportPoint>comparingDouble(entry -> entry.rate)
            .thenComparingDouble(ReportPoint::speed)
            .thenComparingDouble(entry -> entry.cap)
            .thenComparingDouble(ReportPoint::meanInFlight);

    final List<ReportPoint> entries;

    /** The same entries by side: one list for an overview, and two for a comparison of A and B. */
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
        entries = sides.stream().flatMap(List::stream).toList();
        assignPanels(measured(sides), view.groupBy());
        view.groupBy().forEach(key -> SeriesGrouping.requireKnown(key, measured(sides)));
        sides.forEach(side -> new SeriesGrouping(side).assign(view.groupBy()));
    }

    private static List<ReportPoint> measured(List<List<ReportPoint>> sides) {
        return sides.stream().flatMap(List::stream).filter(ReportPoint::hasRuns).toList();
    }

    /** Our own runs say what they sent. Other tools give only totals, so then all are known by their mean lengths. */
    private static void assignLengths(List<ReportPoint> measured) {
        boolean described = measured.stream().noneMatch(entry -> entry.metadata.containsKey("source.format"));
        Map<List<Double>, String> names = new LinkedHashMap<>();
        for (ReportPoint entry : measured) {
            double requests = entry.mean(Metric.SUCCESSFUL_REQUESTS);
            List<Double> means =
                    List.of(entry.mean(Metric.INPUT_TOKENS) / requests, entry.mean(Metric.OUTPUT_TOKENS) / requests);
            if (described || !means.stream().allMatch(Double::isFinite)) {
                entry.lengths = entry.statedDataset();
            } else {
                List<Double> like = names.keySet().stream()
                        .filter(other -> IntStream.of(0, 1)
                                .noneMatch(i -> SentRequests.areDifferentLengths(other.get(i), means.get(i))))
                        .findFirst()
                        .orElse(means);
                entry.lengths = names.computeIfAbsent(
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
        Predicate<ReportPoint> standsAlone = entry -> entry.found.sweep() != null
                || entry.hasUnknownLoad()
                || (!isOneSide && (side.size() == 2 || entry.isPasted()));
        Function<ReportPoint, Object> settings = entry -> standsAlone.test(entry)
                ? entry
                : List.of(entry.traits, entry.lengths, entry.workload(), isOneSide ? "" : entry.found.input());
        return side.stream().collect(Copies.groupedBy(settings)).values().stream()
                .map(ReportPoint::ofRepeats)
                .toList();
    }

    private static void assignPanels(List<ReportPoint> measured, List<String> groupBy) {
        ToLongFunction<String> values = key ->
                measured.stream().map(entry -> entry.value(key)).distinct().count();
        boolean byLengths =
                measured.stream().map(entry -> entry.lengths).distinct().count() > 1;
        // Engines in a race often know one model by different names.
        boolean byModel = values.applyAsLong("model") > 1
                && values.applyAsLong("model") < measured.size()
                && !groupBy.contains("model")
                && Stream.of("engine", "framework", "server").allMatch(key -> values.applyAsLong(key) == 1);
        measured.forEach(entry ->
                entry.panel = ReportPoint.joined(byModel ? entry.value("model") : "", byLengths ? entry.lengths : ""));
    }

    /** Series by panel, each from its lightest load to its heaviest. */
    Map<String, Map<String, List<ReportPoint>>> panels() {
        Map<String, Map<String, List<ReportPoint>>> panels = new LinkedHashMap<>();
        measured(sides)
                .forEach(entry -> panels.computeIfAbsent(entry.panel, name -> new LinkedHashMap<>())
                        .computeIfAbsent(entry.series, name -> new ArrayList<>())
                        .add(entry));
        panels.values().forEach(series -> series.values().forEach(points -> points.sort(BY_LOAD)));
        return panels;
    }

    /** Every metric that some run lists. */
    List<Metric> metrics() {
        return entries.stream()
                .flatMap(ReportPoint::runs)
                .flatMap(run -> run.scores().metrics().stream())
                .distinct()
                .toList();
    }

    /** The usual ones that are present, and then those that only these runs have, such as accuracies. */
    List<Metric> metricsToShow(List<Metric> usual) {
        return Stream.concat(
                        usual.stream().filter(metric -> entries.stream().anyMatch(entry -> entry.has(metric))),
                        metrics().stream()
                                .filter(metric -> !MetricNames.isUsual(metric) && !SampledMetric.isCompanion(metric)))
                .toList();
    }

    /** One line for each thing found, with the points that it is true of. */
    List<Finding> findings() {
        Map<Finding, Set<String>> where = new LinkedHashMap<>();
        for (ReportPoint entry : entries) {
            List<Finding> own = new ArrayList<>();
            Optional<String> failure = entry.point
                    .failure()
                    .filter(why -> ((PointData) entry.point).unfinished() != null || !entry.hasRuns())
                    .map(why -> Text.oneLine(Text.firstLine(why), 600));
            failure.ifPresent(why -> own.add(Finding.warning(Finding.Kind.INCOMPLETE, why)));
            Set<Finding.Kind> told = new HashSet<>();
            for (Summary run : entry.runs().toList()) {
                // Later iterations say the same with other figures.
                own.addAll(run.findings().stream()
                        .filter(finding -> !told.contains(finding.kind()))
                        .toList());
                run.findings().forEach(finding -> told.add(finding.kind()));
            }
            own.forEach(finding ->
                    where.computeIfAbsent(finding, key -> new LinkedHashSet<>()).add(entry.description()));
        }
        return Findings.located(where, entries.size());
    }
}
