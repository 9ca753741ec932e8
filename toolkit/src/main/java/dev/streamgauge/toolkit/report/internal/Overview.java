package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.judge.Ranking;
import dev.streamgauge.internal.judge.Validity;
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
import java.util.stream.Stream;

/**
 * Builds the ordinary report on one set of results, which is neither a comparison nor a history. It names the best
 * point, summarizes each series and decides whether it saturates the server, and adds the tables and charts, such as
 * the Pareto frontier. It also compares each profiler mode with its baseline, to show the overhead.
 */
final class Overview {
    private static final List<Metric> DEFAULT_METRICS = List.of(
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

    /** These metrics appear in the table, but are left out of a series' sentence to keep it short. */
    private static final Set<Metric> TABLE_ONLY_METRICS =
            Set.of(Metric.REQUEST_THROUGHPUT, Latency.TTFT.median(), Metric.TOKENS_PER_GPU);

    private static final List<Metric> THROUGHPUTS = List.of(Metric.REQUEST_THROUGHPUT, Metric.OUTPUT_THROUGHPUT);

    /** A load that reaches this fraction of the peak throughput counts as saturating the server. */
    private static final double PLATEAU = 0.95;

    private static final double MIN_WAIT_ADDED_ON_THE_PLATEAU = 0.1;
    private static final double MIN_WAIT_ADDED_IN_ALL = 0.5;
    private static final double MAX_ADDED_THROUGHPUT = 0.25;
    private static final int MAX_SERIES_IN_ANSWER = 8;

    private final ReportLayout layout;
    private final View view;
    private final Verdicts verdicts;
    private final List<Metric> shown;
    private final boolean userChoseMetrics;
    private final Objectives objectives;

    /** The points that the answer names as the best. */
    private final List<ReportPoint> winners = new ArrayList<>();

    private final Document document = new Document("streamgauge-report", "Benchmark report");

    Overview(ReportLayout layout, View view, Verdicts verdicts) {
        List<Metric> metrics = view.metrics();
        this.view = view;
        this.verdicts = verdicts;
        this.layout = layout;
        this.userChoseMetrics = !metrics.isEmpty();
        this.objectives = view.objectives().hasLimits() ? view.objectives() : new Objectives(verdicts.objectives());
        this.shown = userChoseMetrics ? metrics : layout.metricsToShow(defaultMetrics(layout.points));
    }

    private static List<Metric> defaultMetrics(List<ReportPoint> points) {
        List<Metric> metrics = new ArrayList<>(DEFAULT_METRICS);
        if (points.stream().noneMatch(point -> point.has(Latency.TTFT.mean()))) {
            metrics.add(Metric.TOTAL_THROUGHPUT);
        }
        if (points.stream().anyMatch(point -> point.has(Metric.INPUT_THROUGHPUT))) {
            metrics.addAll(List.of(Latency.E2EL.median(), Latency.E2EL.percentile(99)));
        }
        if (points.stream().anyMatch(point -> point.has(Metric.THROTTLED) && point.mean(Metric.THROTTLED) > 0)) {
            metrics.add(Metric.THROTTLED);
        }
        return metrics;
    }

    Document document() {
        ReportSubject.addTo(document, "Benchmark", layout.points);
        document.answer.addAll(verdicts.answer());
        Optional<Metric> tuned = verdicts.winners().stream()
                .flatMap(winner -> winner.goal().keySet().stream())
                .findFirst();
        Optional<Metric> goal = tuned.or(() -> userChoseMetrics
                ? Optional.of(shown.get(0))
                : Ranking.usualGoal(
                        layout.points.stream().map(point -> point.data).toList()));
        Set<String> chosen =
                verdicts.winners().stream().map(Verdicts.Winner::point).collect(Collectors.toSet());
        layout.points.stream()
                .filter(point -> chosen.contains(point.data.name()))
                .forEach(winners::add);
        if (verdicts.answer().isEmpty()) {
            goal.ifPresent(this::best);
            answer();
        }
        boolean isSearch =
                verdicts.lines().stream().anyMatch(line -> line.check().equals(Verdicts.SEARCH_CHECK));
        Outcomes outcomes = new Outcomes(layout, objectives, verdicts, winners, isSearch ? null : goal.orElse(null));
        List<Metric> judged = Copies.joined(
                tuned.stream().toList(), List.copyOf(objectives.limits().keySet()));
        document.findings.addAll(layout.findings());
        document.bearsOnAnswer = Findings.bearingOnAnswer(Findings.underminingWarnings(
                (winners.isEmpty() ? layout.points : winners)
                        .stream().map(point -> point.data).toList(),
                Copies.joined(judged, shown)));
        document.tables.add(new PointsTable(layout, judged, shown, outcomes, view.gpuPrice()).table(tuned.isPresent()));
        document.leadsWithTable = objectives.hasLimits() || tuned.isPresent();
        document.charts.addAll(outcomes.charts());
        document.json.put(
                "best", winners.stream().map(point -> point.data.name()).toList());
        overhead();
        frontier();
        goal.ifPresent(metric -> ParameterEffects.addTo(document, layout.points, metric));
        if (view.gpuPrice() > 0) {
            document.charts.addAll(new Charts(layout).costs(view.gpuPrice()));
        }
        document.charts.addAll(new Charts(layout).all());
        TrafficViews.addTo(document, layout);
        Reproduction.addTo(document, layout);
        Kernels.addTo(document, layout);
        Export.points(layout, Copies.joined(shown, judged), document);
        Export.figures(layout.points, shown, document);
        return document;
    }

    /** Adds the best point of each workload to the answer. */
    private void best(Metric goal) {
        layout.panels().values().stream().limit(MAX_SERIES_IN_ANSWER).forEach(series -> {
            IdentityHashMap<Point, String> names = new IdentityHashMap<>();
            List<ReportPoint> points =
                    series.values().stream().flatMap(List::stream).toList();
            points.forEach(point -> names.put(point.data, point.description()));
            boolean isSweep = points.size() > 1
                    && points.stream().allMatch(point -> point.found.sweep() != null && !point.load.isEmpty());
            if (isSweep || objectives.hasLimits()) {
                Ranking ranking = new Ranking(
                        points.stream().map(point -> point.data).toList(),
                        goal,
                        objectives.addedToThoseOf(points.get(0).data));
                document.answer.add(ranking.sentence(point -> names.getOrDefault(point, "")));
                points.stream()
                        .filter(point -> ranking.best.contains(point.data))
                        .forEach(winners::add);
            }
        });
    }

    private void answer() {
        List<String> lines = new ArrayList<>();
        layout.panels()
                .forEach((panel, all) ->
                        all.forEach((series, points) -> lines.add(ReportPoint.joined(series, panel) + describe(points)
                                + (points.stream().anyMatch(ReportPoint::isSimulated) ? " (simulated)" : "") + ".")));
        // If the answer already names the best of many series, a line for each series would bury it.
        boolean isCrowded = !document.answer.isEmpty() && lines.size() > MAX_SERIES_IN_ANSWER / 2;
        if (!isCrowded) {
            lines.stream().limit(MAX_SERIES_IN_ANSWER).forEach(document.answer::add);
            if (lines.size() > MAX_SERIES_IN_ANSWER) {
                document.answer.add("The table has " + (lines.size() - MAX_SERIES_IN_ANSWER) + " more series.");
            }
        }
        long unclean =
                layout.points.stream().filter(point -> !point.data.isClean()).count();
        if (unclean > 0) {
            document.answer.add(unclean + " of " + Text.count(layout.points.size(), "point")
                    + " lost requests or did not finish; see the findings.");
        }
    }

    private String describe(List<ReportPoint> series) {
        // Leave out a concurrency limit above the number of requests, because the run never reached that load.
        List<ReportPoint> loads = series.stream()
                .filter(point -> point.data.estimate(Metric.REQUEST_THROUGHPUT).isPresent() && !point.hasUnknownLoad())
                .filter(point -> !(Double.isFinite(point.maxConcurrency)
                        && point.mean(Metric.SUCCESSFUL_REQUESTS) + point.mean(Metric.FAILED_REQUESTS)
                                < point.maxConcurrency))
                .toList();
        if (loads.stream().map(point -> point.load).distinct().count() < 2) {
            ReportPoint only = series.get(0);
            String figures = shown.stream()
                    .filter(metric -> only.has(metric) && (userChoseMetrics || !TABLE_ONLY_METRICS.contains(metric)))
                    .limit(4)
                    .map(metric -> MetricNames.title(metric) + " "
                            + only.estimate(metric).orElseThrow())
                    .collect(Collectors.joining(", "));
            if (figures.isEmpty()) {
                figures = "no figures";
            } else if (only.data.failure().isPresent()) {
                figures += ", until it stopped";
            }
            return (only.load.isEmpty() ? "" : ", " + only.load) + ": " + figures
                    + (series.size() > 1 ? ", and " + (series.size() - 1) + " more in the table" : "")
                    + caveat(List.of(only), shown);
        }
        ReportPoint peak =
                Collections.max(loads, Comparator.comparingDouble(point -> point.mean(Metric.REQUEST_THROUGHPUT)));
        double peakRate = peak.mean(Metric.REQUEST_THROUGHPUT);
        ReportPoint knee = loads.stream()
                .filter(point -> point.mean(Metric.REQUEST_THROUGHPUT) >= PLATEAU * peakRate)
                .findFirst()
                .orElseThrow();
        String figure = (peakRate < 10 ? Text.figure(peakRate) : Text.decimals(peakRate, 1)) + " requests/s"
                + (peak.has(Metric.OUTPUT_THROUGHPUT)
                        ? " (" + Text.count(Math.round(peak.mean(Metric.OUTPUT_THROUGHPUT))) + " output tok/s)"
                        : "");
        long limited = loads.stream()
                .filter(point -> Validity.isClientLimited(point.data))
                .count();
        List<ReportPoint> plateau = loads.subList(loads.indexOf(knee), loads.size());
        if (plateau.stream().anyMatch(point -> Validity.isClientLimited(point.data))) {
            return " reaches at least " + figure + "; the client was the bottleneck at " + limited + " of "
                    + Text.count(loads.size(), "load") + ", so the server's own limit is not known";
        }
        ReportPoint highest = loads.get(loads.size() - 1);
        if (!knee.load.equals(highest.load) && isShownSaturated(loads.get(0).data, knee.data, highest.data)) {
            return " saturates near " + figure + ", from a load of " + knee.load + caveat(plateau, THROUGHPUTS);
        }
        return " reaches " + figure + (peak.load.equals(highest.load) ? " at its highest load, " : " at a load of ")
                + peak.load + caveat(plateau, THROUGHPUTS);
    }

    /**
     * A throughput also levels off when the runs are too short to fill the server. So a server counts as saturated only if more load is
     * shown to add waiting and little throughput.
     */
    private static boolean isShownSaturated(Point lightest, Point knee, Point highest) {
        boolean addsWaiting = addsWaiting(knee, highest, MIN_WAIT_ADDED_ON_THE_PLATEAU)
                || addsWaiting(lightest, highest, MIN_WAIT_ADDED_IN_ALL);
        return addsWaiting
                && changeOf(Metric.REQUEST_THROUGHPUT, knee, highest)
                        .filter(change -> change.upperBound() < MAX_ADDED_THROUGHPUT)
                        .isPresent();
    }

    private static boolean addsWaiting(Point from, Point to, double share) {
        return Stream.of(Latency.E2EL_FROM_DUE.mean(), Latency.E2EL.mean(), Latency.TTFT.mean())
                .flatMap(latency -> changeOf(latency, from, to).stream())
                .findFirst()
                .filter(change -> change.lowerBound() > share)
                .isPresent();
    }

    private static Optional<Change> changeOf(Metric metric, Point from, Point to) {
        return FigureWithError.of(from, metric)
                .filter(before -> before.value() > 0)
                .flatMap(before -> FigureWithError.of(to, metric).map(after -> Change.ofRepeated(before, after)));
    }

    /**
     * Returns a clause that names the warnings that put these points in doubt. Lost requests have a line of their own.
     */
    private static String caveat(List<ReportPoint> points, List<Metric> metrics) {
        List<Finding.Kind> kinds = Findings.underminingWarnings(
                points.stream().map(point -> point.data).toList(), metrics);
        return kinds.isEmpty() ? "" : ", but that is in doubt (" + Text.join(", ", kinds, Finding.Kind::name) + ")";
    }

    /**
     * Compares each profiler mode of a job with the job's baseline. The comparison replaces each mode's own figures as
     * the answer.
     */
    private void overhead() {
        List<PairedPoints.Pair> pairs = layout.points.stream()
                .filter(point -> point.has(Metric.PROCESS_WALL_TIME))
                .filter(point -> !"baseline".equals(point.data.params().getOrDefault("mode", "baseline")))
                .flatMap(point -> layout.points.stream()
                        .filter(other -> other.data.benchmark().equals(point.data.benchmark())
                                && "baseline".equals(other.data.params().get("mode")))
                        .map(baseline -> new PairedPoints.Pair(point.data.name(), baseline.data, point.data)))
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
            document.answer.addAll(changes.caveats(false));
            document.findings.addAll(changes.findings());
            changes.addTo(document, "Overhead against the baseline");
            document.json.put("comparisons", changes.asJson());
        }
    }

    private void frontier() {
        List<ReportPoint> best = layout.panels().values().stream()
                .map(series -> series.values().stream()
                        .flatMap(List::stream)
                        .filter(point -> point.has(Metric.TOKENS_PER_GPU))
                        .toList())
                .filter(candidates -> candidates.size() > 1)
                .flatMap(candidates -> Charts.frontierOf(candidates).stream())
                .toList();
        Table table = new Table("Pareto frontier", 1, "Point", Charts.PER_USER, Charts.PER_GPU);
        best.forEach(point -> table.add(
                Cell.of(point.description()), point.cell(Metric.TOKENS_PER_USER), point.cell(Metric.TOKENS_PER_GPU)));
        document.add(table);
        document.json.put(
                "frontier", best.stream().map(point -> point.data.name()).toList());
    }
}
