package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profile;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricSpec;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements {@link Point}. It holds a point's runs by fork, estimates its figures, and has the queries that the judges and reports share. */
public record PointData(
        String benchmark,
        Map<String, String> params,
        List<List<Summary>> forks,
        @Nullable Unfinished unfinished,
        List<Profile> profiles,
        PooledPercentiles percentiles)
        implements Point {
    /** Runs that were planned alike differ less than this in length. */
    private static final double MIN_RATIO_OF_UNEQUAL_RUNS = 1.5;

    public PointData(
            String benchmark,
            Map<String, String> params,
            List<List<Summary>> forks,
            @Nullable Unfinished unfinished,
            List<Profile> profiles) {
        this(benchmark, params, forks, unfinished, profiles, new PooledPercentiles());
    }

    public static String nameOf(String benchmark, Map<String, String> params) {
        return benchmark + (params.isEmpty() ? "" : List.copyOf(params.entrySet()));
    }

    /** The same runs under a name that {@link #nameOf} gave. */
    public PointData renamed(String name) {
        Matcher parts =
                Pattern.compile("([^\\[]*)\\[([^=]+=.*)]", Pattern.DOTALL).matcher(name);
        if (!parts.matches()) {
            return new PointData(name, Map.of(), forks, unfinished, profiles);
        }
        Map<String, String> named = new LinkedHashMap<>();
        for (String param : parts.group(2).split(", (?=[\\w.-]+=)", -1)) {
            named.put(param.substring(0, param.indexOf('=')), param.substring(param.indexOf('=') + 1));
        }
        return new PointData(parts.group(1), named, forks, unfinished, profiles);
    }

    public static Point steadyOf(Point point) {
        Function<Summary, Optional<? extends Summary>> steady =
                run -> run instanceof RunResult measured ? measured.steady() : Optional.empty();
        if (point.failure().isPresent()) {
            return point;
        }
        if (!runsOf(point).allMatch(run -> steady.apply(run).isPresent())) {
            return new PointData(
                    point.benchmark(),
                    point.params(),
                    List.of(),
                    Unfinished.failed("a run had no steady state"),
                    point.profiles());
        }
        List<List<Summary>> forks = point.forks().stream()
                .map(fork -> fork.stream()
                        .<Summary>map(run -> steady.apply(run).orElseThrow())
                        .toList())
                .toList();
        return new PointData(point.benchmark(), point.params(), forks, null, point.profiles());
    }

    public static long failedIn(Point point) {
        return (long) sumOf(point, Metric.FAILED_REQUESTS);
    }

    /** Returns how many requests its runs sent, whether those succeeded or not. */
    public static long requestsIn(Point point) {
        return (long) (sumOf(point, Metric.SUCCESSFUL_REQUESTS) + sumOf(point, Metric.CANCELLED_REQUESTS))
                + failedIn(point);
    }

    /** Adds a figure up over the runs that have it. */
    public static double sumOf(Point point, Metric metric) {
        return runsOf(point)
                .mapToDouble(run -> run.scores().get(metric).orElse(0))
                .sum();
    }

    public static boolean warns(Point point, Finding.Kind kind) {
        return runsOf(point)
                .flatMap(run -> run.findings().stream())
                .anyMatch(finding -> finding.isWarning() && finding.kind().equals(kind));
    }

    /** The plan of its first run. */
    public static RunPlan planOf(Point point) {
        return runsOf(point).findFirst().map(RunPlan::of).orElse(RunPlan.UNKNOWN);
    }

    public static boolean isSimulated(Point point) {
        return runsOf(point).anyMatch(run -> run.has(Finding.Kind.SIMULATED));
    }

    /** Its name for a verdict, which also says whether its runs were simulated or reused. */
    public static String labelOf(Point point) {
        return point.name() + (isSimulated(point) ? " (simulated)" : "") + ReusedRuns.remark(point);
    }

    /** An entry in the metadata of its first run; empty if there is none. */
    public static String metadata(Point point, String key) {
        return runsOf(point).findFirst().map(run -> run.metadata().get(key)).orElse("");
    }

    public static Stream<Summary> runsOf(Point point) {
        return point.forks().stream().flatMap(List::stream);
    }

    @Override
    public String name() {
        return nameOf(benchmark, params);
    }

    @Override
    public Optional<String> failure() {
        if (unfinished != null || forks.isEmpty()) {
            return Optional.of(Objects.toString(unfinished, "it has no runs"));
        }
        return runsOf(this).allMatch(Summary::isComplete) ? Optional.empty() : Optional.of("a run is incomplete");
    }

    @Override
    public boolean isSkipped() {
        return unfinished != null && unfinished.skipped();
    }

    @Override
    public boolean isClean() {
        return failure().isEmpty() && failedIn(this) == 0;
    }

    @Override
    public Optional<Estimate> estimate(Metric metric) {
        return estimate(metric, Summary::isComplete);
    }

    /** Returns the mean of the runs' own figures. For a percentile that differs from {@link #estimate}, which pools their requests. */
    public static Optional<Mean> meanOfRuns(Point point, Metric metric) {
        return ((PointData) point).meanOfRuns(metric, Summary::isComplete);
    }

    /** Returns the mean of a figure that is worked out from each complete run's scores. {@code metric} only gives it a name and a unit. */
    static Optional<Mean> meanOfRuns(Point point, Metric metric, Function<Scores, OptionalDouble> figure) {
        return ((PointData) point).overRuns(metric, Summary::isComplete, figure);
    }

    /** Returns the estimates of two points that have the metric. A percentile is pooled only if both have the requests for that. */
    public static List<Estimate> comparableEstimates(Point a, Point b, Metric metric) {
        boolean areAlike = a.runs().isEmpty() == b.runs().isEmpty();
        return Stream.of(a, b)
                .map(side -> areAlike
                        ? side.estimate(metric).orElseThrow()
                        : Specs.wrap(meanOfRuns(side, metric).orElseThrow(), Estimate.class))
                .toList();
    }

    /** Returns an estimate to show and never to judge. If no run ended, it is over the runs that were stopped or killed. */
    public static Optional<Estimate> shown(Point point, Metric metric) {
        return runsOf(point).anyMatch(Summary::isComplete)
                ? point.estimate(metric)
                : ((PointData) point).estimate(metric, run -> true);
    }

    private Optional<Estimate> estimate(Metric metric, Predicate<Summary> counts) {
        return meanOfRuns(metric, counts).map(mean -> Specs.wrap(pooled(mean, counts), Estimate.class));
    }

    /** The mean of percentiles hides a slow run, so a percentile is taken over the requests of all runs, if every run has them. */
    private Mean pooled(Mean mean, Predicate<Summary> counts) {
        MetricSpec metric = Specs.of(mean.metric());
        LatencyStatistic statistic = metric.unsliced().statistic();
        if (mean.count() < 2
                || statistic == null
                || statistic.percent().isEmpty()
                || !runsOf(this).allMatch(RunResult.class::isInstance)) {
            return mean;
        }
        List<RunResult> counted = runs().stream()
                .filter(run -> counts.test(run) && !run.has(Finding.Kind.SERVER_DIED))
                .toList();
        return percentiles
                .of(metric, statistic, counted)
                .map(pooled -> mean.centredOn(pooled.millis(), pooled.errorMillis()))
                .orElse(mean);
    }

    private Optional<Mean> meanOfRuns(Metric metric, Predicate<Summary> counts) {
        return overRuns(metric, counts)
                .map(mean -> overRuns(SampledMetric.standardError(metric), counts)
                        .flatMap(error -> overRuns(SampledMetric.samples(metric), counts)
                                .map(questions -> mean.overQuestions(error.mean(), (int) questions.mean())))
                        .orElse(mean));
    }

    private Optional<Mean> overRuns(Metric metric, Predicate<Summary> counts) {
        return overRuns(metric, counts, scores -> scores.get(metric));
    }

    private Optional<Mean> overRuns(Metric metric, Predicate<Summary> counts, Function<Scores, OptionalDouble> figure) {
        Predicate<Summary> hasFigure = run -> counts.test(run)
                && !run.has(Finding.Kind.SERVER_DIED)
                && figure.apply(run.scores()).isPresent();
        List<List<Summary>> counted = forks.stream()
                .map(fork -> fork.stream().filter(hasFigure).toList())
                .filter(fork -> !fork.isEmpty())
                .toList();
        List<double[]> figures = counted.stream()
                .map(fork -> fork.stream()
                        .flatMapToDouble(run -> figure.apply(run.scores()).stream())
                        .toArray())
                .toList();
        if (counted.size() == 1 && areWeightedByLength(counted.get(0), metric)) {
            return Optional.of(Mean.weighted(
                    metric,
                    figures.get(0),
                    counted.get(0).stream().mapToDouble(PointData::lengthOf).toArray()));
        }
        return Mean.of(metric, figures);
    }

    /**
     * Whether these runs of one server differ so much in length that their mean is weighted by it. A search follows a short probe with long
     * runs, and the probe is mostly ramp-up and ramp-down, which would otherwise count as much as a long run. A total is still a plain mean.
     */
    static boolean areWeightedByLength(List<Summary> runs, Metric metric) {
        boolean isTotal = Specs.of(metric).isCount() || metric.unit().equals("s");
        if (runs.size() < 2 || isTotal) {
            return false;
        }
        DoubleSummaryStatistics lengths =
                runs.stream().mapToDouble(PointData::lengthOf).summaryStatistics();
        return lengths.getMin() > 0 && lengths.getMax() >= MIN_RATIO_OF_UNEQUAL_RUNS * lengths.getMin();
    }

    /** Returns the seconds of a run that was given a duration, and otherwise its requests, so that a slow run never counts for less. */
    static double lengthOf(Summary run) {
        boolean isTimed = RunPlan.of(run).workloads().values().stream()
                .anyMatch(workload -> workload.has(WorkloadSettings.DURATION));
        return isTimed ? run.scores().get(Metric.DURATION).orElse(0) : (double) requestsIn(Point.of(run));
    }

    @Override
    public String toString() {
        return name();
    }
}
