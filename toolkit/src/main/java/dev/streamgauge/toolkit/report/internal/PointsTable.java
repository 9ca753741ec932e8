package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Builds an overview's table, with a row for each point. The metrics that were judged come before the others. */
final class PointsTable {
    private final ReportLayout layout;
    private final Outcomes outcomes;
    private final Map<String, Function<ReportPoint, Cell>> labels = new LinkedHashMap<>();
    private final Map<String, Function<ReportPoint, Cell>> figures = new LinkedHashMap<>();

    /** A {@code gpuPrice} of 0 gives no column of costs. */
    PointsTable(ReportLayout layout, List<Metric> judged, List<Metric> shown, Outcomes outcomes, double gpuPrice) {
        this.layout = layout;
        this.outcomes = outcomes;
        boolean hasLoads = layout.points.stream().anyMatch(point -> !point.load.isEmpty());
        labels.put("Series", point -> Cell.of(point.series));
        if (layout.panels().size() > 1) {
            labels.put("Workload", point -> Cell.of(point.panel));
        }
        if (hasLoads) {
            labels.put("Load", point -> new Cell(point.load, Math.min(point.rate, point.maxConcurrency)));
        }
        if (outcomes.exist()) {
            labels.put("Outcome", outcomes::cellOf);
        }
        judged.forEach(this::addColumn);
        figures.put("Runs", point -> Cell.of(point.runs().count()));
        if (hasLoads) {
            figures.put("Failed", PointsTable::failed);
        }
        shown.forEach(this::addColumn);
        if (gpuPrice > 0) {
            figures.put("Cost (per M output tok)", point -> cost(point.cost(gpuPrice)));
        }
    }

    private void addColumn(Metric metric) {
        figures.putIfAbsent(MetricNames.titleWithUnit(metric), point -> point.cell(metric));
    }

    /** The rows are in the order of the series and their loads, unless they are ranked by the goal. */
    Table table(boolean isRanked) {
        List<ReportPoint> ordered = new ArrayList<>();
        layout.panels().values().forEach(series -> series.values().forEach(ordered::addAll));
        if (isRanked) {
            ordered.sort(Comparator.comparingDouble(outcomes::speedOf).reversed());
        }
        ordered.addAll(layout.points.stream().filter(point -> !point.hasRuns()).toList());
        Map<String, Function<ReportPoint, Cell>> columns = Copies.joined(labels, figures);
        List<List<Cell>> rows = ordered.stream()
                .map(point ->
                        columns.values().stream().map(cell -> cell.apply(point)).toList())
                .toList();
        return new Table("Results", List.copyOf(columns.keySet()), labels.size(), rows);
    }

    private static Cell cost(double cost) {
        return Double.isFinite(cost) ? new Cell(Text.figure(cost), cost) : Cell.ABSENT;
    }

    private static Cell failed(ReportPoint point) {
        if (point.data.failure().isPresent()) {
            return new Cell(point.data.isSkipped() ? "SKIPPED" : "INCOMPLETE", Double.POSITIVE_INFINITY);
        }
        return point.has(Metric.FAILED_REQUESTS) ? Cell.of(PointData.failedIn(point.data)) : Cell.ABSENT;
    }
}
