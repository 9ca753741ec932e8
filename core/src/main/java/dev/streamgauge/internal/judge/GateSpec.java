package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Attribution;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.compare.Mean;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Line;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Holds the settings of the public {@code Gate}, and is the one judge of comparisons with a baseline. It matches points
 * by name, chooses the metrics to gate, and decides for each whether the loss is within its allowance. It also says
 * whether a point that is being recorded needs more forks to serve as a baseline.
 *
 * @param judging the values of {@link ClientSettings#OBJECTIVES} that the gate adds to each point's own, such as a budget
 */
@RecordBuilder
public record GateSpec(Map<Metric, Double> allowedLosses, Settings judging, Scope scope)
        implements GateSpecBuilder.With {
    /** Each look at the forks passes a loss of exactly the allowance with this probability, and fails it with this over all checks. */
    private static final double ERROR_RATE = 0.02;

    /** A baseline's noise limits every later verdict, so recording goes on until its interval is within this share of the allowance. */
    private static final double BASELINE_PRECISION = 0.25;

    private static final double ROUNDING = 1e-12;

    /** The check of the line that reports a point with no baseline. */
    static final String NEW_POINT = "new";

    /** Smaller changes of a median, in milliseconds, can come from the operating system's scheduling. */
    private static final Map<Metric, Double> NEGLIGIBLE_MILLIS =
            Map.of(Latency.TTFT.median(), 2.0, Latency.TPOT.median(), 0.2, Latency.E2EL.median(), 2.0);

    /** Says which of a gate's metrics apply to a pair of points, since an accuracy is measured at only some. */
    @FunctionalInterface
    public interface Scope {
        Scope ALL = (metric, baseline, current) -> true;

        boolean includes(Metric metric, Point baseline, Point current);
    }

    public GateSpec(Map<Metric, Double> allowedLosses) {
        this(allowedLosses, Settings.NONE, Scope.ALL);
    }

    /** Returns the settings that the gate adds to its points. If it gates their failures, it is the judge of those. */
    public Settings settingsOfPoints() {
        return gatesFailures() && !judging.has(MAX_FAILURE_RATE) ? judging.with(MAX_FAILURE_RATE, 1.0) : judging;
    }

    private boolean gatesFailures() {
        return allowedLosses.containsKey(Metric.FAILURE_RATE) || allowedLosses.containsKey(Metric.FAILED_REQUESTS);
    }

    Objectives objectivesOf(Point point) {
        return Objectives.of(PointData.planOf(point).client().mergedWith(settingsOfPoints()));
    }

    /** Matches points by name. A point that the baseline lacks is reported as new, and one that did not run fails. */
    public Verdicts check(Results baseline, Results current) {
        List<Line> lines = new ArrayList<>();
        for (Point point : current.points()) {
            Optional<Point> before = baseline.find(point.name());
            if (before.isPresent()) {
                lines.addAll(judge(before.get(), point, current.points().size()));
            } else {
                lines.add(lineOfNew(point));
            }
        }
        baseline.points().stream()
                .filter(before -> current.find(before.name()).isEmpty())
                .forEach(before -> lines.add(Line.failure(before.name(), before.name() + " did not run")));
        return requireJudged(new Verdicts(lines));
    }

    /** Fails a gate that had nothing to judge. */
    public static Verdicts requireJudged(Verdicts verdicts) {
        boolean isIdle =
                verdicts.having(Verdicts.Status.NOTE).size() == verdicts.lines().size();
        return isIdle
                ? verdicts.plus(
                        List.of(Line.failure("", "no point that ran has a baseline, so the gate judged nothing")))
                : verdicts;
    }

    /** Reports a point that has no baseline. */
    public Line lineOfNew(Point point) {
        List<Miss> faults = new Judge(objectivesOf(point)).faultsOf(point);
        if (!faults.isEmpty()) {
            return Line.failure(point.name(), point.name() + ": " + faults.get(0));
        }
        String figures = Text.join(
                "",
                allowedLosses.keySet(),
                metric -> point.estimate(metric)
                        .map(figure -> "; " + metric + " is " + figure)
                        .orElse(""));
        return new Line(
                Verdicts.Status.NOTE,
                point.name(),
                NEW_POINT,
                PointData.labelOf(point) + " is new, so it has no baseline and was not gated" + figures + ".");
    }

    /** Returns a line for each gated metric. {@code points} is how many points the verdict covers. */
    public List<Line> judge(Point baseline, Point current, int points) {
        List<Line> lines = new ArrayList<>();
        boolean allowsUndecided = objectivesOf(current).allowsUndecided();
        decide(baseline, current, points).forEach((metric, decision) -> {
            Line line =
                    decision.line(current.name(), metric.name(), PointData.labelOf(current) + ", ", allowsUndecided);
            lines.add(decision.status() == Verdicts.Status.FAIL ? line.followedBy(warningsOf(baseline)) : line);
        });
        return lines;
    }

    public Map<Metric, Decision> decide(Point baseline, Point current, int points) {
        Map<Metric, Double> gated = gatedAt(baseline, current);
        Map<Metric, Decision> decisions = new LinkedHashMap<>();
        gated.forEach((metric, allowed) -> {
            try {
                decisions.put(metric, decide(baseline, current, metric, allowed, points * gated.size()));
            } catch (IllegalArgumentException cannotCompare) {
                decisions.put(metric, Decision.fail(Text.reason(cannotCompare)));
            }
        });
        return decisions;
    }

    /** At a set rate a throughput is only the load that was offered, so a gate that names no latency also holds the median ones. */
    Map<Metric, Double> gatedAt(Point baseline, Point current) {
        Map<Metric, Double> gated = new LinkedHashMap<>(allowedLosses);
        gated.keySet().removeIf(metric -> !scope.includes(metric, baseline, current));
        OptionalDouble ofThroughput = gated.entrySet().stream()
                .filter(each -> Metrics.isThroughput(each.getKey()))
                .mapToDouble(Map.Entry::getValue)
                .min();
        boolean namesLatency = gated.keySet().stream()
                .anyMatch(metric -> Specs.of(metric).unsliced().statistic() != null);
        if (ofThroughput.isEmpty() || namesLatency || !PointData.planOf(current).isPaced()) {
            return gated;
        }
        boolean isStreamed =
                PointData.meanOfRuns(baseline, Latency.TTFT.median()).isPresent();
        for (Metric latency :
                isStreamed ? List.of(Latency.TTFT.median(), Latency.TPOT.median()) : List.of(Latency.E2EL.median())) {
            PointData.meanOfRuns(baseline, latency)
                    .filter(before -> before.mean() > 0)
                    .ifPresent(before -> gated.put(
                            latency,
                            Math.max(
                                    ofThroughput.getAsDouble(),
                                    requireNonNull(NEGLIGIBLE_MILLIS.get(latency)) / before.mean())));
        }
        return gated;
    }

    /** Returns what would make a point that is being recorded precise enough for later verdicts. */
    public Decision.Remedy remedyAsBaseline(Point point) {
        for (Map.Entry<Metric, Double> gated : gatedAt(point, point).entrySet()) {
            Mean mean = PointData.meanOfRuns(point, gated.getKey()).orElse(null);
            if (mean != null
                    && mean.basis() != Mean.Basis.QUESTIONS
                    && !Metrics.countsFailures(gated.getKey())
                    && (mean.count() < 3
                            || mean.error().orElseThrow()
                                    > BASELINE_PRECISION * gated.getValue() * Math.abs(mean.mean()))) {
                return Decision.Remedy.FORKS;
            }
        }
        return Decision.Remedy.NONE;
    }

    private Decision decide(Point baseline, Point current, Metric metric, double allowed, int checks) {
        FigureWithError before = figureOf(baseline, metric, "its baseline");
        FigureWithError after = figureOf(current, metric, "it");
        Comparability.requireDifferentLaunches(baseline, current);
        List<Finding> findings = Comparability.findings(
                baseline, current, metric, objectivesOf(current).allowedFailureRate());
        String figures = metric + meanOfPercentiles(current, metric) + ": " + shown(baseline, metric) + " to "
                + shown(current, metric);
        String remarks = Text.join("", findings, finding -> "\n  " + finding);
        if (findings.stream().anyMatch(Finding::isWarning)) {
            return Decision.fail("cannot be compared with its baseline; " + figures + remarks);
        }
        if (before.value() == 0 || Metrics.countsFailures(metric)) {
            return withoutRatio(metric, allowed, before.value(), after.value(), figures + remarks);
        }
        Change change = Change.ofRepeated(before, after);
        String text = "allowed " + Text.decimals(100 * allowed, allowed > 0 && allowed < 0.01 ? 2 : 1) + "% worse, "
                + figures + ", " + change
                + (change.hasInterval() ? change.after().caveat() : ", taken as it stands, since it has no interval");
        double confidenceOfLoss = change.confidenceOfLossBeyond(allowed, metric.isHigherBetter());
        boolean looksMet = change.loss(metric.isHigherBetter()) <= allowed + ROUNDING;
        Optional<String> doubt = looksMet
                ? Validity.whatFlatters(baseline, current, metric)
                : Validity.whatHarms(baseline, current, metric, excessOf(change, metric, allowed));
        if (doubt.isPresent()) {
            return Decision.invalid(text, doubt.get(), looksMet);
        }
        if (confidenceOfLoss <= ERROR_RATE) {
            return Decision.pass(text + remarks);
        }
        if (confidenceOfLoss >= 1 - ERROR_RATE / checks) {
            return Decision.fail(metric + " is " + Text.decimals(100 * change.loss(metric.isHigherBetter()), 1)
                    + "% worse than its baseline; " + text
                    + Attribution.behind(baseline, current, metric, true)
                            .map(why -> "\n  " + why)
                            .orElse("") + remarks);
        }
        return Decision.needsMore(
                        text,
                        change.after(),
                        change.growthToDecide(allowed, metric.isHigherBetter()),
                        current,
                        looksMet)
                .forBothSides();
    }

    /** A report pools the requests of all runs for a percentile, so a gate's line says that its own figure is another. */
    private static String meanOfPercentiles(Point point, Metric metric) {
        LatencyStatistic statistic = Specs.of(metric).unsliced().statistic();
        return statistic != null
                        && statistic.percent().isPresent()
                        && PointData.runsOf(point).count() > 1
                ? " (the mean of each run's)"
                : "";
    }

    /** Returns the share by which the figure would have to improve to be within the allowance. */
    private static double excessOf(Change change, Metric metric, double allowed) {
        return metric.isHigherBetter()
                ? (1 - allowed) / (1 + change.share()) - 1
                : (1 + change.share()) / (1 + allowed) - 1;
    }

    /** Failures, and figures that were zero, are judged as they stand. A figure that is itself a share may always rise to the allowance. */
    private static Decision withoutRatio(Metric metric, double allowed, double before, double after, String figures) {
        if (metric.isHigherBetter()) {
            return Decision.fail("its baseline is zero, so a loss has no share; gate another metric than " + figures);
        }
        double most = Math.max(before * (1 + allowed), metric.unit().equals(Metric.FAILURE_RATE.unit()) ? allowed : 0);
        String text = "allowed at most " + Text.plain(most) + ", " + figures;
        return after <= most + ROUNDING ? Decision.pass(text) : Decision.fail(text);
    }

    private static FigureWithError figureOf(Point point, Metric metric, String side) {
        String why =
                point.failure().map(", because it failed: "::concat).orElse("; gate a metric that both sides have");
        return FigureWithError.of(point, metric)
                .orElseThrow(() -> new IllegalArgumentException(side + " has no " + metric + why));
    }

    static Estimate shown(Point point, Metric metric) {
        return Specs.wrap(PointData.meanOfRuns(point, metric).orElseThrow(), Estimate.class);
    }

    private static String warningsOf(Point baseline) {
        Set<Finding.Kind> told = new HashSet<>();
        return PointData.runsOf(baseline)
                .flatMap(run -> run.findings().stream())
                .filter(finding -> finding.isWarning() && told.add(finding.kind()))
                .map(finding -> "\n  the baseline has the " + Text.oneLine(finding.toString(), 300))
                .collect(Collectors.joining());
    }
}
