package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.SettingDifference;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the comparison report, which shows how B differs from A, including the points that B adds to the Pareto
 * frontier. It also judges each pair of points against a regression gate, and accounts for the points that have no
 * counterpart.
 */
final class SideBySide {
    private static final List<Metric> DEFAULT_METRICS = List.of(
            Metric.OUTPUT_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Metric.REQUEST_THROUGHPUT,
            Latency.TTFT.median(),
            Latency.TTFT.percentile(99),
            Latency.TPOT.median(),
            Latency.ITL.percentile(99),
            Latency.E2EL.median(),
            Metric.GPU_POWER,
            Metric.PROCESS_WALL_TIME,
            Metric.PROCESS_CPU_TIME,
            Metric.PROCESS_PEAK_MEMORY);

    private static final int MAX_SETTINGS_IN_ANSWER = 4;

    private final PairedPoints sides;
    private final List<Metric> named;
    private final List<Metric> shown;
    private final Document document = new Document("streamgauge-comparison", "Benchmark comparison");

    SideBySide(PairedPoints sides, List<Metric> named) {
        this.sides = sides;
        this.named = named;
        this.shown = named.isEmpty() ? sides.layout.metricsToShow(DEFAULT_METRICS) : named;
    }

    Verdicts gate(double allowedLoss, boolean allowsUndecided) {
        List<Metric> gated = named.isEmpty() ? shown.stream().limit(1).toList() : named;
        if (named.isEmpty() && (gated.isEmpty() || !MetricNames.isUsual(gated.get(0)))) {
            throw new IllegalArgumentException(
                    "These results have no throughput, so the gate must name its metric (--metric): one of " + shown);
        }
        Gate onAll = Gate.on(gated.get(0), allowedLoss);
        for (Metric metric : gated) {
            onAll = onAll.and(metric, allowedLoss);
        }
        // A folder may hold accuracies beside its loads, so a pair without a metric is skipped, unless no pair has that
        // metric.
        Set<Metric> known = gated.stream()
                .filter(metric -> sides.pairs.stream().anyMatch(pair -> concerns(metric, pair.a(), pair.b())))
                .collect(Collectors.toSet());
        GateSpec gate = Specs.of(allowsUndecided ? onAll.allowUndecided() : onAll)
                .withScope((metric, a, b) -> !known.contains(metric) || concerns(metric, a, b));
        List<Verdicts.Line> lines = new ArrayList<>();
        sides.pairs.forEach(pair -> lines.addAll(gate.judge(pair.a(), pair.b(), sides.pairs.size())));
        for (String line : sides.unmatched) {
            Point added = sides.newPoints.get(line);
            lines.add(added == null ? Verdicts.Line.failure("", line) : gate.lineOfNew(added));
        }
        return GateSpec.requireJudged(new Verdicts(lines));
    }

    private static boolean concerns(Metric metric, Point a, Point b) {
        return Stream.of(a, b).anyMatch(side -> side.estimate(metric).isPresent() || !side.isClean());
    }

    /** Builds the report. A gated one gives no advice on forks, because the gate itself says how many it needs. */
    Document document(boolean isGated) {
        MetricChanges changes = new MetricChanges(sides.pairs, shown);
        ReportSubject.addTo(document, "Comparison", sides.layout.points);
        document.facts.put("A", sides.nameOfA);
        document.facts.put("B", sides.nameOfB);
        settings();
        document.answer.addAll(changes.answer(!isGated));
        Causes causes = new Causes(changes.comparablePairs(), shown.isEmpty() ? Latency.TTFT.mean() : shown.get(0));
        document.answer.addAll(causes.answer(sides.pairs.size() > 1));
        Export.figures(sides.b, shown, document);
        document.findings.addAll(changes.findings());
        sides.unmatched.forEach(
                line -> document.findings.add(Finding.warning(Finding.Kind.NOT_COMPARABLE, line + ".")));
        document.findings.addAll(sides.layout.findings());
        changes.addTo(document, "Change from A to B");
        changes.export(document);
        causes.addTo(document);
        document.json.put("a", sides.nameOfA);
        document.json.put("b", sides.nameOfB);
        document.json.put("unmatched", sides.unmatched);
        Charts charts = new Charts(sides.layout);
        document.charts.addAll(charts.comparing(sides.pairs));
        Reproduction.addTo(document, sides.layout);
        Kernels.addTo(document, sides);
        frontier();
        document.answer.addAll(changes.caveats(isGated));
        if (sides.layout.points.stream().anyMatch(ReportPoint::isSimulated)) {
            document.answer.add("The figures are simulated.");
        }
        document.bearsOnAnswer = Findings.bearingOnAnswer(changes.underminingWarnings());
        return document;
    }

    /** Opens the answer with the settings that differ. If it cannot name them all, a table does. */
    private void settings() {
        List<PairedPoints.Pair> measured = sides.pairs.stream()
                .filter(pair -> !pair.a().forks().isEmpty() && !pair.b().forks().isEmpty())
                .toList();
        List<SettingDifference> differences = measured.stream()
                .flatMap(pair -> SettingDifference.between(pair.a(), pair.b()).stream())
                .distinct()
                .toList();
        document.json.put(
                "settings",
                differences.stream()
                        .map(each -> Json.object()
                                .with("setting", each.setting())
                                .with("a", each.a())
                                .with("b", each.b()))
                        .toList());
        if (differences.size() > MAX_SETTINGS_IN_ANSWER) {
            Table table = new Table("Settings that differ", 3, "Setting", "A", "B");
            differences.forEach(each -> table.add(Cell.of(each.setting()), Cell.of(each.a()), Cell.of(each.b())));
            document.add(table);
        }
        if (!differences.isEmpty()) {
            int more = differences.size() - MAX_SETTINGS_IN_ANSWER;
            document.answer.add("The sides differ in " + Text.count(differences.size(), "setting") + ": "
                    + Text.join(
                            "; ",
                            differences.stream().limit(MAX_SETTINGS_IN_ANSWER).toList(),
                            SettingDifference::toString)
                    + (more > 0 ? "; a table has the other " + more + "." : "."));
        } else if (!measured.isEmpty()) {
            boolean areServersKnown = measured.stream()
                    .allMatch(
                            pair -> SettingDifference.knowsServer(pair.a()) && SettingDifference.knowsServer(pair.b()));
            boolean isSimulated = sides.layout.points.stream().allMatch(ReportPoint::isSimulated);
            document.answer.add(
                    areServersKnown
                            ? (isSimulated
                                    ? "The simulator has the same settings on both sides."
                                    : "The sides record the same settings.")
                            : "The sides differ in no recorded setting, but the results do not say how both servers were started.");
        }
    }

    /**
     * Reports the points that B adds to A's Pareto frontier and those that it displaces. A point of B that only equals
     * one of A's adds nothing.
     */
    private void frontier() {
        List<ReportPoint> added = new ArrayList<>();
        List<ReportPoint> displaced = new ArrayList<>();
        boolean drawn = false;
        for (String panel : sides.layout.panels().keySet()) {
            List<ReportPoint> a =
                    sides.a.stream().filter(point -> point.panel.equals(panel)).toList();
            List<ReportPoint> b =
                    sides.b.stream().filter(point -> point.panel.equals(panel)).toList();
            List<ReportPoint> before = Charts.frontierOf(a);
            List<ReportPoint> after = Charts.frontierOf(Copies.joined(a, b));
            after.stream().filter(Set.copyOf(b)::contains).forEach(added::add);
            before.stream().filter(point -> !after.contains(point)).forEach(displaced::add);
            drawn |= !before.isEmpty() && !Charts.frontierOf(b).isEmpty();
        }
        if (!drawn || sides.a.size() + sides.b.size() <= 2) {
            return;
        }
        document.answer.add("B adds " + Text.count(added.size(), "point") + " to the frontier, and displaces "
                + displaced.size() + ".");
        Table table = new Table("Frontier", 2, "Change", "Point", Charts.PER_USER, Charts.PER_GPU);
        for (ReportPoint point : Copies.joined(added, displaced)) {
            table.add(
                    Cell.of(added.contains(point) ? "added" : "displaced"),
                    Cell.of(point.description()),
                    point.cell(Metric.TOKENS_PER_USER),
                    point.cell(Metric.TOKENS_PER_GPU));
        }
        document.add(table);
        Function<List<ReportPoint>, Object> names =
                points -> points.stream().map(point -> point.data.name()).toList();
        Object change = Json.object().with("added", names.apply(added)).with("displaced", names.apply(displaced));
        document.json.put("frontierChange", change);
    }
}
