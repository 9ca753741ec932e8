package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.ChangePoints;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Builds the history report, which follows each point's metrics over many nightly runs. It orders the nights, detects
 * where a metric shifted, and says whether each shift is better or worse and what changed in the setup that night.
 */
final class History {
    private static final List<Metric> DEFAULT_METRICS = List.of(
            Metric.OUTPUT_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Latency.TTFT.percentile(99),
            Latency.TPOT.median(),
            Metric.PROCESS_WALL_TIME);
    private static final int MAX_SHIFTS_IN_ANSWER = 8;
    private static final int MAX_NIGHTS = 2_000;

    private final List<ReportPoint> points;
    private final List<Metric> metrics;
    private final Document document = new Document("streamgauge-history", "Benchmark history");
    private final Table shifts = new Table("Shifts", 4, "Point", "Metric", "From", "Is", "Before", "After", "Change");
    private final Table latest = new Table("Latest", 2, "Point", "Metric", "Nights", "First", "Latest");
    private final List<Object> shiftsAsJson = new ArrayList<>();
    private final List<String> sentences = new ArrayList<>();

    /** Orders the nights by date if all of them have one, and otherwise keeps the order in which they were given. */
    History(List<Found> found, View view) {
        List<ReportPoint> all =
                found.stream().map(each -> new ReportPoint(each, view.gpus())).toList();
        boolean areDated = all.stream()
                .filter(ReportPoint::hasRuns)
                .allMatch(point -> !startOf(point).isEmpty());
        this.points = all.stream()
                .sorted(Comparator.comparing(point -> areDated ? startOf(point) : ""))
                .toList();
        this.metrics = view.metrics().isEmpty() ? DEFAULT_METRICS : view.metrics();
        points.forEach(point -> point.lengths = point.statedDataset());
    }

    private static String startOf(ReportPoint point) {
        return point.runs().findFirst().map(ReportSubject::startOf).orElse("").replaceAll("\\D", "");
    }

    private static String nightOf(ReportPoint point) {
        String day = point.runs().findFirst().map(ReportSubject::dayOf).orElse("");
        Path file = point.found.file();
        String place = String.valueOf(
                file.getNameCount() > 1 && Files.isRegularFile(file)
                        ? file.subpath(file.getNameCount() - 2, file.getNameCount())
                        : file.getFileName());
        return day.isEmpty() || place.contains(day) ? place : place + " (" + day + ")";
    }

    Document document() {
        ReportSubject.addTo(document, "History", points);
        document.addCsv("point", "metric", "unit", "night", "value", "startsShift", "simulated");
        Map<String, List<ReportPoint>> nightsByPoint = points.stream()
                .filter(point -> point.data.isClean())
                .collect(Copies.groupedBy(ReportPoint::stableName));
        int nights = nightsByPoint.values().stream().mapToInt(List::size).max().orElse(0);
        if (nights < 2 || nights > MAX_NIGHTS) {
            throw new IllegalArgumentException(
                    "A history takes 2 to " + Text.count(MAX_NIGHTS) + " clean results of one point, and these have "
                            + nights + "; name a folder or a file for each night");
        }
        nightsByPoint.forEach((name, own) -> metrics.forEach(metric ->
                addMetric(name, own.stream().filter(point -> point.has(metric)).toList(), metric)));
        document.answer.add((sentences.isEmpty() ? "No figure shifted" : Text.count(sentences.size(), "shift")) + " in "
                + Text.count(nights, "night")
                + (points.stream().anyMatch(ReportPoint::isSimulated) ? " (simulated)." : ".")
                + (nights < 6 ? " So few can show only a large shift." : ""));
        sentences.stream().limit(MAX_SHIFTS_IN_ANSWER).forEach(document.answer::add);
        List<ReportPoint> unclean = points.stream()
                .filter(point -> !point.data.isClean() && !point.data.isSkipped())
                .toList();
        if (!unclean.isEmpty()) {
            document.findings.add(Finding.warning(
                    Finding.Kind.INCOMPLETE,
                    "Left out, since they lost requests or did not finish: "
                            + Text.oneLine(
                                    Text.join("; ", unclean, point -> point.stableName() + " in " + nightOf(point)),
                                    600)));
        }
        document.add(shifts);
        document.add(latest);
        document.json.put("shifts", shiftsAsJson);
        return document;
    }

    private void addMetric(String name, List<ReportPoint> nights, Metric metric) {
        if (nights.isEmpty()) {
            return;
        }
        double[] values =
                nights.stream().mapToDouble(point -> point.mean(metric)).toArray();
        List<Integer> starts = Copies.joined(List.of(0), ChangePoints.in(values), List.of(values.length));
        List<Chart.Mark> levels = new ArrayList<>();
        for (int i = 0; i + 1 < starts.size(); i++) {
            int from = starts.get(i);
            double level = ChangePoints.mean(values, from, starts.get(i + 1));
            if (i > 0) {
                Chart.Mark end = levels.remove(levels.size() - 1);
                String change = addShift(name, metric, nights.get(from - 1), nights.get(from), end.y(), level);
                // Put the label at the end of the old level, where no points hide it.
                levels.add(new Chart.Mark(end.x(), end.y(), change, "until " + nightOf(nights.get(from - 1))));
            }
            levels.add(new Chart.Mark(from + (i == 0 ? 1 : 0.5), level, "", "from " + nightOf(nights.get(from))));
            levels.add(new Chart.Mark(
                    Math.min(values.length, starts.get(i + 1) + 0.5), level, "", "from " + nightOf(nights.get(from))));
        }
        List<Chart.Mark> marks = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            ReportPoint night = nights.get(i);
            marks.add(new Chart.Mark(
                    i + 1.0,
                    values[i],
                    Double.NaN,
                    night.estimate(metric).orElseThrow().error().orElse(Double.NaN),
                    "",
                    nightOf(night)));
            document.addCsv(
                    name,
                    metric.name(),
                    metric.unit(),
                    nightOf(night),
                    values[i],
                    i > 0 && starts.contains(i),
                    night.isSimulated());
        }
        document.charts.add(new Chart(
                MetricNames.title(metric),
                name,
                Chart.Kind.FRONTIER,
                "Night (count)",
                MetricNames.titleWithUnit(metric),
                List.of(new Chart.Series("level", levels), new Chart.Series("measured", marks))));
        latest.add(
                Cell.of(name),
                Cell.of(MetricNames.titleWithUnit(metric)),
                Cell.of(values.length),
                nights.get(0).cell(metric),
                nights.get(values.length - 1).cell(metric));
    }

    /** Records a shift in the answer, the table and the JSON, and returns its size as text. */
    private String addShift(
            String name, Metric metric, ReportPoint last, ReportPoint first, double before, double after) {
        String change = before == 0 ? "from 0" : Text.change(after / before - 1);
        String verdict = (after > before) == metric.isHigherBetter() ? "better" : "worse";
        List<String> changed = Copies.differingKeys(last.metadata, first.metadata).stream()
                .filter(
                        key -> key.matches(
                                "server\\.(version|imageId|gpus)|gpu\\.model|client\\.cpu|endpoint\\.model|workload\\.(?!seed).*"))
                .toList();
        sentences.add(name + ": " + MetricNames.title(metric) + " is " + verdict + " from " + nightOf(first) + " on, "
                + change + "."
                + (changed.isEmpty()
                        ? ""
                        : " That night, "
                                + Text.oneLine(
                                        Text.join(
                                                "; ",
                                                changed,
                                                key -> key + " became " + first.metadata.getOrDefault(key, "unset")),
                                        200)
                                + "."));
        shifts.add(
                Cell.of(name),
                Cell.of(MetricNames.titleWithUnit(metric)),
                Cell.of(nightOf(first)),
                Cell.of(verdict),
                new Cell(Text.figure(before), before),
                new Cell(Text.figure(after), after),
                new Cell(change, after / before));
        shiftsAsJson.add(Json.object()
                .with("point", name)
                .with("metric", metric.name())
                .with("night", nightOf(first))
                .with("before", before)
                .with("after", after)
                .with("verdict", verdict));
        return change;
    }
}
