package dev.streamgauge.toolkit.report.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Difference;
import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Verdict;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.Subtraction;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Compares pairs of points on some metrics, and presents the changes as sentences, a table, charts, CSV and JSON. It
 * warns of pairs that are not comparable, and says how many forks would decide an inconclusive change. Comparison
 * reports and the profiler overhead table use it.
 */
final class MetricChanges {
    private static final int MAX_PAIRS_IN_ANSWER = 6;
    private static final int MAX_OTHER_CHANGES = 3;
    private static final double MIN_MILLIS_IN_ANSWER = 1;

    private static final List<String> COLUMNS = List.of(
            "point",
            "metric",
            "unit",
            "a",
            "b",
            "change",
            "error",
            "pValue",
            "verdict",
            "simulated",
            "warnings",
            "lowerBound",
            "upperBound",
            "difference",
            "differenceError");

    private final List<PairedPoints.Pair> pairs;
    private final List<Metric> metrics;
    private final List<Row> rows = new ArrayList<>();
    private final Map<Finding, Set<String>> findings = new LinkedHashMap<>();

    private record Row(
            PairedPoints.Pair pair,
            Metric metric,
            Estimate a,
            Estimate b,
            Comparison comparison,
            Difference difference) {
        /** A change from zero has no share, so it is given as a difference. */
        String change() {
            if (isFromZero()) {
                return Specs.of(difference).figures() + unit();
            }
            return hasError() ? Change.between(Specs.of(a), Specs.of(b)).toString() : Text.change(comparison.change());
        }

        boolean isFromZero() {
            return Double.isInfinite(comparison.change());
        }

        boolean isRepeated() {
            return a.count() > 1 && b.count() > 1;
        }

        String figures() {
            return MetricNames.title(metric) + " went from "
                    + Text.rounded(a.mean(), a.error().orElse(Double.NaN)) + " to "
                    + Text.rounded(b.mean(), b.error().orElse(Double.NaN)) + unit();
        }

        private String unit() {
            return metric.unit().matches("share|count|score") ? "" : " " + metric.unit();
        }

        boolean isComparable() {
            return comparison.findings().stream().noneMatch(Finding::isWarning);
        }

        boolean hasError() {
            return comparison.error().isPresent();
        }

        double error() {
            return comparison.error().orElse(Double.NaN);
        }

        String verdict() {
            return comparison.verdict().toString();
        }
    }

    MetricChanges(List<PairedPoints.Pair> pairs, List<Metric> metrics) {
        this.pairs = pairs;
        this.metrics = metrics;
        pairs.forEach(pair -> metrics.forEach(metric -> compare(pair, metric)));
    }

    private void compare(PairedPoints.Pair pair, Metric metric) {
        // The answer is about the first metric, so a side that lacks it gets a finding. Others are skipped.
        Optional<Estimate> a = pair.a().estimate(metric);
        Optional<Estimate> b = pair.b().estimate(metric);
        boolean bothClean = pair.a().isClean() && pair.b().isClean();
        boolean isOtherWork = a.isEmpty() && b.isEmpty() && pairs.size() > 1 && bothClean;
        if (isOtherWork || ((a.isEmpty() || b.isEmpty()) && !metric.equals(metrics.get(0)))) {
            return;
        }
        List<Finding> found;
        try {
            Comparison comparison = Comparison.of(pair.a(), pair.b(), metric);
            List<Estimate> compared = PointData.comparableEstimates(pair.a(), pair.b(), metric);
            rows.add(new Row(pair, metric, compared.get(0), compared.get(1), comparison, comparison.difference()));
            found = comparison.findings();
        } catch (IllegalArgumentException refused) {
            found = List.of(Finding.warning(Finding.Kind.NOT_COMPARABLE, Text.oneLine(Text.reason(refused), 600)));
        }
        found.forEach(finding ->
                findings.computeIfAbsent(finding, key -> new LinkedHashSet<>()).add(pair.name()));
    }

    List<Finding> findings() {
        return Findings.located(findings, pairs.size());
    }

    private List<Row> rowsOfAnswer() {
        return rows.stream().filter(row -> row.metric().equals(metrics.get(0))).toList();
    }

    /** Returns the pairs whose figures differ by nothing but what is being compared. */
    List<PairedPoints.Pair> comparablePairs() {
        return rowsOfAnswer().stream().filter(Row::isComparable).map(Row::pair).toList();
    }

    /** Says what changed. A gate says by itself how many forks it needs, so beside one there is no advice on that. */
    List<String> answer(boolean advisesForks) {
        List<Row> first = rowsOfAnswer();
        if (first.isEmpty()) {
            return List.of("Nothing can be compared; see the findings.");
        }
        List<String> lines = new ArrayList<>(
                first.size() <= MAX_PAIRS_IN_ANSWER
                        ? first.stream().map(row -> sentence(row, advisesForks)).toList()
                        : List.of(range(first)));
        lines.addAll(0, costsOfService());
        if (pairs.size() == 1 && !otherChanges().isEmpty()) {
            lines.add(Text.join("; ", otherChanges(), Row::figures) + ".");
        }
        long incomparable = first.stream().filter(row -> !row.isComparable()).count();
        if (incomparable > 0 && first.size() > MAX_PAIRS_IN_ANSWER) {
            lines.add("At " + incomparable + " of those the sides are not comparable; see the findings.");
        }
        return lines;
    }

    /** Returns the latencies that changed most, one figure of each, apart from the metric that the answer is about. */
    private List<Row> otherChanges() {
        Set<Latency> named = new HashSet<>();
        return rows.stream()
                .filter(row -> !row.metric.equals(metrics.get(0))
                        && row.isComparable()
                        && Specs.of(row.difference).isBeyondNoise(MIN_MILLIS_IN_ANSWER))
                .filter(row -> Metrics.statisticOf(row.metric)
                        .filter(statistic -> named.add(statistic.latency()))
                        .isPresent())
                .sorted(Comparator.comparingDouble(row -> -Math.abs(Math.log1p(row.comparison.change()))))
                .limit(MAX_OTHER_CHANGES)
                .toList();
    }

    /** Returns the kinds of warning that could have caused a change in the answer. */
    List<Finding.Kind> underminingWarnings() {
        return Copies.joined(rowsOfAnswer(), pairs.size() == 1 ? otherChanges() : List.<Row>of()).stream()
                .flatMap(row ->
                        Findings.underminingWarnings(row.pair.a(), row.pair.b(), row.metric, row.comparison.change())
                                .stream())
                .distinct()
                .toList();
    }

    /** Says how far the answer can be trusted. */
    List<String> caveats(boolean isGated) {
        List<String> lines = new ArrayList<>();
        List<Finding.Kind> warnings = underminingWarnings();
        if (!warnings.isEmpty()) {
            lines.add("The change may not be the server's: see the warnings of "
                    + Text.join(", ", warnings, Finding.Kind::name) + ".");
        }
        if (!rowsOfAnswer().stream().allMatch(Row::isRepeated)) {
            lines.add("One run a side cannot show the noise between starts of a server"
                    + (isGated ? ", so the gate went by the noise within the runs, where they have their requests" : "")
                    + ". Measure 3 forks or more.");
        } else if (rowsOfAnswer().stream().anyMatch(row -> row.a.isWithinOneServer() || row.b.isWithinOneServer())) {
            lines.add("The intervals are within one server; another server may differ by more.");
        }
        return lines;
    }

    /** Says what a service adds to its model's median latencies, where one side is the service and the other the model. */
    private List<String> costsOfService() {
        List<String> lines = new ArrayList<>();
        for (PairedPoints.Pair pair : pairs.subList(0, Math.min(pairs.size(), MAX_PAIRS_IN_ANSWER))) {
            if (!Comparability.isServiceAgainstModel(pair.a(), pair.b())) {
                continue;
            }
            Point service = Comparability.isService(pair.b()) ? pair.b() : pair.a();
            Point model = Comparability.isService(pair.b()) ? pair.a() : pair.b();
            List<String> costs = new ArrayList<>();
            for (Metric metric : List.of(Latency.TTFT.median(), Latency.E2EL.median())) {
                if (model.estimate(metric).isPresent()
                        && service.estimate(metric).isPresent()
                        && Comparability.findings(model, service, metric, 0).stream()
                                .noneMatch(Finding::isWarning)) {
                    costs.add(Subtraction.between(model, service, metric) + " to " + MetricNames.title(metric));
                }
            }
            if (!costs.isEmpty()) {
                lines.add((pairs.size() == 1 ? "The" : "At " + pair.name() + ", the") + " service adds "
                        + String.join(", and ", costs) + ".");
            }
        }
        return lines;
    }

    private String sentence(Row row, boolean advisesForks) {
        String where =
                row.pair.name().equals(ReportPoint.ALL_AT_ONCE) ? "With all requests at once" : "At " + row.pair.name();
        String change = (pairs.size() == 1 ? "" : where + ": ") + row.figures() + " (" + row.change() + ")";
        if (!row.isComparable()) {
            return change + ", which is inconclusive, because the sides are not comparable; see the findings.";
        }
        if (!row.isRepeated()) {
            return change + ".";
        }
        if (!row.comparison.verdict().equals(Verdict.INCONCLUSIVE)) {
            return change + ", so B is " + row.verdict().replace("same", "the same") + ".";
        }
        OptionalInt forks = advisesForks ? row.comparison.forksNeeded() : OptionalInt.empty();
        return change + ", which is inconclusive"
                + (forks.isPresent() ? "; about " + forks.getAsInt() + " forks a side would decide." : ".");
    }

    private static String range(List<Row> rows) {
        Comparator<Row> byChange = Comparator.<Row>comparingDouble(row -> row.comparison.change())
                .thenComparingDouble(row -> row.difference.value());
        Function<Row, String> change = row -> row.isFromZero() ? row.change() : Text.change(row.comparison.change());
        Map<String, Integer> verdicts = new TreeMap<>();
        rows.forEach(row -> verdicts.merge(row.verdict(), 1, Integer::sum));
        return MetricNames.title(rows.get(0).metric) + " changes by " + change.apply(Collections.min(rows, byChange))
                + " to " + change.apply(Collections.max(rows, byChange)) + " over " + rows.size() + " points: "
                + Text.join(", ", verdicts.keySet(), verdict -> verdicts.get(verdict) + " " + verdict) + ".";
    }

    void addTo(Document document, String title) {
        Table table = new Table(title, 2, "Point", "Metric", "A", "B", "Change", "Difference", "Verdict");
        for (Row row : rows) {
            table.add(
                    Cell.of(row.pair.name()),
                    Cell.of(MetricNames.titleWithUnit(row.metric)),
                    Cell.of(Optional.of(row.a)),
                    Cell.of(Optional.of(row.b)),
                    row.isFromZero() ? Cell.of("from zero") : new Cell(row.change(), row.comparison.change()),
                    new Cell(Specs.of(row.difference).figures(), row.difference.value()),
                    Cell.of(row.verdict()));
        }
        document.add(table);
        // A single pair has one chart with all of its metrics. Several pairs have a chart for each metric.
        rows.stream()
                .filter(row -> !row.isFromZero())
                .collect(Copies.groupedBy(row -> pairs.size() == 1 ? "" : MetricNames.title(row.metric)))
                .forEach((choice, shown) -> document.charts.add(bars(title, choice, shown)));
    }

    /**
     * Draws the changes as bars. A series for each verdict gives the bars their colours, and y keeps them in the
     * table's order.
     */
    private Chart bars(String title, String choice, List<Row> shown) {
        Map<Verdict, List<Mark>> marks = new LinkedHashMap<>();
        Stream.of(Verdict.BETTER, Verdict.WORSE, Verdict.SAME, Verdict.INCONCLUSIVE)
                .forEach(verdict -> marks.put(verdict, new ArrayList<>()));
        for (int y = 0; y < shown.size(); y++) {
            Row row = shown.get(y);
            String label = pairs.size() == 1 ? MetricNames.title(row.metric) : row.pair.name();
            Mark bar = new Mark(100 * row.comparison.change(), y, 100 * row.error(), label, row.a + " to " + row.b);
            requireNonNull(marks.get(row.comparison.verdict())).add(bar);
        }
        String axis = shown.stream().anyMatch(Row::hasError) ? "Change, with its 95% interval (%)" : "Change (%)";
        return new Chart(title, choice, Chart.Kind.BARS, axis, "", Chart.seriesOf(marks, bars -> bars));
    }

    private static Json.Fields fields(Row row) {
        return Json.object()
                .with("point", row.pair.name())
                .with("metric", row.metric.name())
                .with("unit", row.metric.unit())
                .with("a", row.a.mean())
                .with("b", row.b.mean())
                .with("change", Export.finite(row.comparison.change()))
                .with("error", Export.finite(row.error()))
                .with("pValue", Export.finite(row.comparison.pValue().orElse(Double.NaN)))
                .with("verdict", row.verdict())
                .with("simulated", isSimulated(row.pair.a()) || isSimulated(row.pair.b()));
    }

    private static Json.Fields withBounds(Json.Fields fields, Row row) {
        return fields.with(
                        "lowerBound", Export.finite(row.comparison.lowerBound().orElse(Double.NaN)))
                .with("upperBound", Export.finite(row.comparison.upperBound().orElse(Double.NaN)))
                .with("difference", row.difference.value())
                .with("differenceError", Export.finite(row.difference.error().orElse(Double.NaN)));
    }

    private static boolean isSimulated(Point point) {
        return point.forks().get(0).get(0).has(Finding.Kind.SIMULATED);
    }

    void export(Document document) {
        document.csv.add(new ArrayList<>(COLUMNS));
        for (Row row : rows) {
            String warnings = Text.join(
                    ". ",
                    row.comparison.findings().stream()
                            .filter(Finding::isWarning)
                            .toList(),
                    Finding::message);
            document.csv.add(new ArrayList<>(
                    withBounds(fields(row).with("warnings", warnings), row).values()));
        }
        document.json.put("comparisons", asJson());
    }

    List<?> asJson() {
        return rows.stream()
                .map(row -> withBounds(fields(row), row)
                        .with("findings", SummaryFile.findingsAsJson(row.comparison.findings())))
                .toList();
    }
}
