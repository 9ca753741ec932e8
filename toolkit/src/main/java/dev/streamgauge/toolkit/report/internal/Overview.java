package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.judge.Ranking;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The report on a set of results that are not being compared with another. */
final class Overview {
    private static final List<Metric> DEFAULTS = List.of(
            Metric.REQUEST_THROUGHPUT,
            Metric.OUTPUT_THROUGHPUT,
            Metric.INPUT_THROUGHPUT,
            Latency.TTFT.median(),
            Latency.TTFT.percentile(99),
            Latency.TPOT.median(),
            Metric.CACHE_HIT_RATE,
            Metric.IDEAL_CACHE_HIT_RATE,
            Metric.TOKENS_PER_GPU,
            Metric.GPU_POWER,
            Metric.PROCESS_WALL_TIME,
            Metric.PROCESS_CPU_TIME,
            Metric.PROCESS_PEAK_MEMORY);

    /** These are in the table, and too much for a sentence. */
    private static final Set<Metric> MINOR =
            Set.of(Metric.REQUEST_THROUGHPUT, Latency.TTFT.median(), Metric.TOKENS_PER_GPU);

    /** A load this close to the peak throughput is as good as the peak. */
    private static final double PLATEAU = 0.95;

    private static final int MAX_SERIES_IN_ANSWER = 8;

    private final ReportLayout catalog;
    private final View view;
    private final Verdicts verdicts;
    private final List<Metric> shown;
    private final boolean chosen;
    private final Document document = new Document("streamgauge-report", "Benchmark report");

    Overview(ReportLayout catalog, View view, Verdicts verdicts) {
        List<Metric> metrics = view.metrics();
        this.view = view;
        this.verdicts = verdicts;
        this.catalog = catalog;
        this.chosen = !metrics.isEmpty();
        this.shown = chosen ? metrics : catalog.metricsToShow(usualFor(catalog.entries));
    }

    private static List<Metric> usualFor(List<ReportPoint> entries) {
        List<Metric> usual = new ArrayList<>(DEFAULTS);
        if (entries.stream().noneMatch(entry -> entry.has(Latency.TTFT.mean()))) {
            usual.add(Metric.TOTAL_THROUGHPUT);
        }
        if (entries.stream().anyMatch(entry -> entry.has(Metric.INPUT_THROUGHPUT))) {
            usual.addAll(List.of(Latency.E2EL.median(), Latency.E2EL.percentile(99)));
        }
        if (entries.stream().anyMatch(entry -> entry.has(Metric.THROTTLED) && entry.mean(Metric.THROTTLED) > 0)) {
            usual.add(Metric.THROTTLED);
        }
        return usual;
    }

    Document document() {
        ReportSubject.addTo(document, "Benchmark", catalog.entries);
        document.answer.addAll(verdicts.answer());
        Optional<Metric> goal = chosen
                ? Optional.of(shown.get(0))
                : Ranking.usualGoal(
                        catalog.entries.stream().map(entry -> entry.point).toList());
        if (verdicts.answer().isEmpty()) {
            goal.ifPresent(this::best);
            answer();
        }
        document.findings.addAll(catalog.findings());
        document.tables.add(table());
        overhead();
        frontier();
        goal.ifPresent(metric -> ParameterEffects.addTo(document, catalog.entries, metric));
        document.charts.addAll(view.gpuPrice() > 0 ? new Charts(catalog).costs(view.gpuPrice()) : List.of());
        document.charts.addAll(new Charts(catalog).all());
        TrafficViews.addTo(document, catalog);
        Reproduction.addTo(document, catalog);
        Kernels.addTo(document, catalog);
        Export.points(catalog, shown, document);
        Export.figures(catalog.entries, shown, document);
        return document;
    }

    /** Each workload has its own. */
    private void best(Metric goal) {
        Objectives objectives =
                view.objectives().hasLimits() ? view.objectives() : new Objectives(verdicts.objectives());
        List<Object> winners = new ArrayList<>();
        catalog.panels().values().stream().limit(MAX_SERIES_IN_ANSWER).forEach(series -> {
            IdentityHashMap<Point, String> names = new IdentityHashMap<>();
            List<ReportPoint> entries =
                    series.values().stream().flatMap(List::stream).toList();
            entries.forEach(entry -> names.put(entry.point, entry.description()));
            boolean isSweep = entries.size() > 1
                    && entries.stream().allMatch(entry -> entry.found.sweep() != null && !entry.load.isEmpty());
            if (isSweep || objectives.hasLimits()) {
                Ranking ranking =
                        new Ranking(entries.stream().map(entry -> entry.point).toList(), goal, objectives);
                document.answer.add(ranking.sentence(point -> names.getOrDefault(point, "")));
                ranking.best.forEach(point -> winners.add(point.name()));
            }
        });
        document.json.put("best", winners);
    }

    private void answer() {
        List<String> lines = new ArrayList<>();
        catalog.panels()
                .forEach((panel, all) ->
                        all.forEach((series, entries) -> lines.add(ReportPoint.joined(series, panel) + describe(entries)
                                + (entries.stream().anyMatch(ReportPoint::isSimulated) ? " (simulated)" : "") + ".")));
        // Below the best of many, a line for each would only bury it.
        boolean isCrowded = !document.answer.isEmpty() && lines.size() > MAX_SERIES_IN_ANSWER / 2;
        lines.stream().limit(isCrowded ? 0 : MAX_SERIES_IN_ANSWER).forEach(document.answer::add);
        if (!isCrowded && lines.size() > MAX_SERIES_IN_ANSWER) {
            document.answer.add("The table has " + (lines.size() - MAX_SERIES_IN_ANSWER) + " more series.");
        }
        long unclean =
                catalog.entries.stream().filter(entry -> !entry.point.isClean()).count();
        if (unclean > 0) {
            document.answer.add(unclean + " of " + Text.count(catalog.entries.size(), "point")
                    + " lost requests or did not finish; see the findings.");
        }
    }

    private String describe(List<ReportPoint> series) {
        // A cap above the number of requests was never reached, and says nothing of that load.
        List<ReportPoint> loads = series.stream()
                .filter(entry -> entry.point.estimate(Metric.REQUEST_THROUGHPUT).isPresent() && !entry.hasUnknownLoad())
                .filter(entry -> !(Double.isFinite(entry.cap)
                        && entry.mean(Metric.SUCCESSFUL_REQUESTS) + entry.mean(Metric.FAILED_REQUESTS) < entry.cap))
                .toList();
        if (loads.stream().map(entry -> entry.load).distinct().count() < 2) {
            ReportPoint only = series.get(0);
            String figures = shown.stream()
                    .filter(metric -> only.has(metric) && (chosen || !MINOR.contains(metric)))
                    .limit(4)
                    .map(metric -> MetricNames.title(metric) + " "
                            + only.estimate(metric).orElseThrow())
                    .collect(Collectors.joining(", "));
            return (only.load.isEmpty() ? "" : ", " + only.load) + ": "
                    + (figures.isEmpty()
                            ? "no figures"
                            : figures + (only.point.failure().isPresent() ? ", until it stopped" : ""))
                    + (series.size() > 1 ? ", and " + (series.size() - 1) + " more in the table" : "")
                    + doubts(List.of(only));
        }
        ReportPoint peak =
                Collections.max(loads, Comparator.comparingDouble(entry -> entry.mean(Metric.REQUEST_THROUGHPUT)));
        double most = peak.mean(Metric.REQUEST_THROUGHPUT);
        ReportPoint knee = loads.stream()
                .filter(entry -> entry.mean(Metric.REQUEST_THROUGHPUT) >= PLATEAU * most)
                .findFirst()
                .orElseThrow();
        String figure = (most < 10 ? Text.figure(most) : Text.decimals(most, 1)) + " requests/s"
                + (peak.has(Metric.OUTPUT_THROUGHPUT)
                        ? " (" + Text.count(Math.round(peak.mean(Metric.OUTPUT_THROUGHPUT))) + " output tok/s)"
                        : "");
        long limited = loads.stream()
                .filter(entry -> PointData.warns(entry.point, Finding.Kind.CLIENT_BOTTLENECK))
                .count();
        List<ReportPoint> plateau = loads.subList(loads.indexOf(knee), loads.size());
        if (plateau.stream().anyMatch(entry -> PointData.warns(entry.point, Finding.Kind.CLIENT_BOTTLENECK))) {
            return " reaches at least " + figure + "; the client was the bottleneck at " + limited + " of "
                    + Text.count(loads.size(), "load") + ", so the server's own limit is not known";
        }
        return (knee.load.equals(loads.get(loads.size() - 1).load)
                        ? " reaches " + figure + " at its highest load, " + knee.load
                        : " saturates near " + figure + ", from a load of " + knee.load)
                + doubts(plateau);
    }

    /** Names the warnings that bear on a claim about these points. Lost requests have a line of their own. */
    private static String doubts(List<ReportPoint> entries) {
        List<Finding.Kind> kinds = Findings.UNDERMINING.stream()
                .filter(kind -> entries.stream().anyMatch(entry -> PointData.warns(entry.point, kind)))
                .toList();
        return kinds.isEmpty() ? "" : ", but that is in doubt (" + Text.join(", ", kinds, Finding.Kind::name) + ")";
    }

    private Table table() {
        boolean panels = catalog.panels().size() > 1;
        boolean served = catalog.entries.stream().anyMatch(entry -> !entry.load.isEmpty());
        List<String> header = new ArrayList<>(List.of("Series"));
        header.addAll(panels ? List.of("Workload") : List.of());
        header.addAll(served ? List.of("Load") : List.of());
        int labels = header.size();
        header.add("Runs");
        header.addAll(served ? List.of("Failed") : List.of());
        shown.forEach(metric -> header.add(MetricNames.titleWithUnit(metric)));
        header.addAll(view.gpuPrice() > 0 ? List.of("Cost (per M output tok)") : List.of());

        List<ReportPoint> ordered = new ArrayList<>();
        catalog.panels().values().forEach(series -> series.values().forEach(ordered::addAll));
        ordered.addAll(
                catalog.entries.stream().filter(entry -> !entry.hasRuns()).toList());
        List<List<Cell>> rows = ordered.stream()
                .map(entry -> Copies.joined(
                        List.of(Cell.of(entry.series)),
                        panels ? List.of(Cell.of(entry.panel)) : List.of(),
                        served ? List.of(new Cell(entry.load, Math.min(entry.rate, entry.cap))) : List.of(),
                        List.of(Cell.of(entry.runs().count())),
                        served ? List.of(failed(entry)) : List.of(),
                        shown.stream().map(entry::cell).toList(),
                        view.gpuPrice() > 0 ? List.of(cost(entry)) : List.of()))
                .toList();
        return new Table("Results", header, labels, rows);
    }

    private Cell cost(ReportPoint entry) {
        double cost = entry.cost(view.gpuPrice());
        return Double.isFinite(cost) ? new Cell(Text.figure(cost), cost) : Cell.ABSENT;
    }

    private static Cell failed(ReportPoint entry) {
        long failed = PointData.failedIn(entry.point);
        return entry.point.failure().isPresent()
                ? new Cell(entry.point.isSkipped() ? "SKIPPED" : "INCOMPLETE", Double.POSITIVE_INFINITY)
                : entry.has(Metric.FAILED_REQUESTS) ? Cell.of(failed) : Cell.ABSENT;
    }

    /** A job's modes against its baseline. That is the answer, in place of each mode's own figures. */
    private void overhead() {
        List<PairedPoints.Pair> pairs = catalog.entries.stream()
                .filter(entry -> entry.has(Metric.PROCESS_WALL_TIME))
                .filter(entry -> !"baseline".equals(entry.point.params().getOrDefault("mode", "baseline")))
                .flatMap(entry -> catalog.entries.stream()
                        .filter(other -> other.point.benchmark().equals(entry.point.benchmark())
                                && "baseline".equals(other.point.params().get("mode")))
                        .map(baseline -> new PairedPoints.Pair(entry.point.name(), baseline.point, entry.point)))
                .toList();
        if (!pairs.isEmpty()) {
            MetricChanges changes = new MetricChanges(
                    pairs,
                    List.of(
                            Metric.PROCESS_WALL_TIME,
                            Metric.PROCESS_CPU_TIME,
                            Metric.PROCESS_PEAK_MEMORY,
                            Metric.TOTAL_THROUGHPUT,
                            Metric.OUTPUT_THROUGHPUT));
            document.answer.clear();
            document.answer.add("Overhead: A is each job with no profiler, and B the same under rocprofv3.");
            document.answer.addAll(changes.answer(true));
            document.findings.addAll(changes.findings());
            changes.addTo(document, "Overhead against the baseline");
            document.json.put("comparisons", changes.asJson());
        }
    }

    private void frontier() {
        List<ReportPoint> best = catalog.panels().values().stream()
                .map(series -> series.values().stream()
                        .flatMap(List::stream)
                        .filter(entry -> entry.has(Metric.TOKENS_PER_GPU))
                        .toList())
                .filter(candidates -> candidates.size() > 1)
                .flatMap(candidates -> Charts.frontierOf(candidates).stream())
                .toList();
        Table table = new Table("Pareto frontier", 1, "Point", Charts.PER_USER, Charts.PER_GPU);
        best.forEach(entry -> table.add(
                Cell.of(entry.description()), entry.cell(Metric.TOKENS_PER_USER), entry.cell(Metric.TOKENS_PER_GPU)));
        document.add(table);
        document.json.put(
                "frontier", best.stream().map(entry -> entry.point.name()).toList());
    }
}
