package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.TextTable;
import dev.streamgauge.internal.measure.OptionalFigures;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Implements {@link Results}. It finds points by their labels, and prints them as a table in JMH's manner. */
public record ResultsData(List<Point> points, List<Metric> shown) implements Results {
    public static final List<Metric> DEFAULT_METRICS =
            List.of(Metric.OUTPUT_THROUGHPUT, Latency.TTFT.percentile(99), Latency.TPOT.median());

    @Override
    public Point point(String... labels) {
        List<Point> found = points.stream()
                .filter(point -> Stream.of(labels).allMatch(label -> has(point, label)))
                .toList();
        if (found.size() != 1) {
            throw new IllegalArgumentException(List.of(labels) + " matches " + Text.count(found.size(), "point")
                    + "; choose one of " + Text.oneLine((found.isEmpty() ? points : found).toString(), 600));
        }
        return found.get(0);
    }

    private static boolean has(Point point, String label) {
        return ("." + point.benchmark()).endsWith("." + label)
                || point.params().entrySet().stream()
                        .map(Object::toString)
                        .toList()
                        .contains(label);
    }

    @Override
    public String toString() {
        List<String> params = points.stream()
                .flatMap(point -> point.params().keySet().stream())
                .distinct()
                .toList();
        List<List<String>> rows = new ArrayList<>();
        Stream<String> headings = params.stream().map(name -> "(" + name + ")");
        rows.add(row("Benchmark", headings, "Metric", "Cnt", "Score", "Error", "Units", "Failed"));
        for (Point point : points) {
            String failed = point.isSkipped()
                    ? "SKIPPED"
                    : point.failure().isPresent() ? "FAILED" : Long.toString(PointData.failedIn(point));
            boolean isPooling = shown.equals(DEFAULT_METRICS)
                    && !point.runs().isEmpty()
                    && point.runs().stream().allMatch(OptionalFigures::isPooling);
            for (Metric metric : isPooling ? List.of(Metric.INPUT_THROUGHPUT, Latency.E2EL.percentile(99)) : shown) {
                Optional<Estimate> estimate = point.estimate(metric);
                String[] score = estimate.map(each -> each.count() > 1
                                ? Text.withError(each.mean(), each.error().orElseThrow())
                                : Text.decimals(each.mean(), 2))
                        .orElse("n/a")
                        .split(" ", 2);
                rows.add(row(
                        point.benchmark(),
                        params.stream().map(name -> point.params().getOrDefault(name, "N/A")),
                        metric.name(),
                        estimate.map(Estimate::count).orElse(0).toString(),
                        score[0],
                        score.length == 1
                                ? ""
                                : score[1] + (estimate.orElseThrow().isWithinOneServer() ? "*" : ""),
                        metric.unit(),
                        failed));
            }
        }
        return Stream.concat(TextTable.align(rows, column -> column == 0), footnotes(rows))
                .collect(Collectors.joining("\n", "", "\n"));
    }

    private static List<String> row(String benchmark, Stream<String> params, String... rest) {
        return Stream.of(Stream.of(benchmark), params, Arrays.stream(rest))
                .flatMap(cells -> cells)
                .map(cell -> Text.oneLine(cell, 100))
                .toList();
    }

    private Stream<String> footnotes(List<List<String>> rows) {
        List<String> notes = new ArrayList<>();
        if (rows.stream().anyMatch(row -> row.get(row.size() - 3).endsWith("*"))) {
            notes.add("* Within one server: the error is over iterations, and another server may differ by more.");
        }
        for (Point point : points) {
            point.failure()
                    .ifPresent(why -> notes.add((point.isSkipped() ? "" : "FAILED ") + point.name() + ": "
                            + Text.oneLine(Text.firstLine(why), 400)));
            point.profiles()
                    .forEach(profile -> notes.add(point.name() + ": "
                            + Text.oneLine(profile.toString().replace("\n", "; "), 600)));
            Set<Finding.Kind> told = new HashSet<>();
            PointData.runsOf(point)
                    .flatMap(run -> run.findings().stream())
                    .filter(finding -> finding.isWarning() && told.add(finding.kind()))
                    .forEach(finding -> notes.add(point.name() + ": " + Text.oneLine(finding.toString(), 400)));
        }
        points.stream()
                .filter(point -> !ReusedRuns.remark(point).isEmpty())
                .forEach(point -> notes.add(point.name() + ReusedRuns.remark(point)));
        if (points.stream().flatMap(PointData::runsOf).anyMatch(run -> run.has(Finding.Kind.SIMULATED))) {
            notes.add("Figures from the simulator are simulated.");
        }
        return notes.stream();
    }
}
