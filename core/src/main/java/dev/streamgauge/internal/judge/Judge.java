package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Line;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The one judge of objectives. Commands, recipes, JUnit tests, searches, the tuner, rankings and capacity all ask it
 * whether a point passes. {@link GateSpec} is the judge of comparisons.
 *
 * @param others the points among which an accuracy is looked for, since it is measured at only one point of each server
 */
public record Judge(Objectives objectives, List<Point> others) {
    public Judge(Objectives objectives) {
        this(objectives, List.of());
    }

    /** Holds each point to the objectives that its own plan stores. */
    public static Verdicts byStoredObjectives(List<Point> points) {
        return ofEvery(points, point -> Objectives.of(PointData.planOf(point).client()));
    }

    /** Every point must pass its own objectives, and at least one must have run. */
    public static Verdicts ofEvery(List<Point> points, Function<Point, Objectives> objectivesOf) {
        List<Line> lines = new ArrayList<>();
        if (points.stream().allMatch(point -> point.forks().isEmpty())) {
            lines.add(Line.failure("", "nothing ran"));
        }
        Map<Metric, Double> limits = new LinkedHashMap<>();
        for (Point point : points) {
            Objectives objectives = objectivesOf.apply(point);
            lines.addAll(new Judge(objectives, points).linesOf(point));
            limits.putAll(objectives.limits());
        }
        for (Metric metric : limits.keySet()) {
            if (lines.stream().noneMatch(line -> line.check().equals(nameOfCheck(metric)))) {
                lines.add(Line.note(metric + " was not judged, because no accuracy check ran."));
            }
        }
        return new Verdicts(lines, List.of(), limits);
    }

    /** For a sweep of loads, some of which are meant to be too much: each must run whole, and one must meet the limits. */
    public static Verdicts ofAnyLoad(List<Point> loads, Objectives objectives) {
        List<Line> lines = new ArrayList<>();
        Judge judge = new Judge(objectives);
        loads.forEach(load -> judge.faultsOf(load).forEach(fault -> lines.add(lineOf(load, fault))));
        if (objectives.hasLimits()) {
            boolean isMet = loads.stream().anyMatch(judge::isSustained);
            lines.add(Line.of(isMet, "", "SLO", (isMet ? "a" : "no") + " load meets " + objectives));
        }
        return new Verdicts(lines, List.of(), objectives.limits());
    }

    /** A line for each fault of the point's runs, and one for each limit. */
    private List<Line> linesOf(Point point) {
        List<Line> lines = new ArrayList<>();
        if (!point.isSkipped()) {
            faultsOf(point).forEach(fault -> lines.add(lineOf(point, fault)));
        }
        for (LimitCheck check : checksOf(point)) {
            String text = PointData.labelOf(check.point()) + ", SLO " + check;
            lines.add(Line.of(check.isMet(), check.point().name(), nameOfCheck(check.metric()), text));
        }
        return lines;
    }

    private static Line lineOf(Point point, Miss fault) {
        return Line.failure(point.name(), point.name() + ": " + fault);
    }

    private static String nameOfCheck(Metric metric) {
        return "SLO " + metric;
    }

    /** What is wrong with the point's runs, whatever their figures are. */
    public List<Miss> faultsOf(Point point) {
        List<Miss> faults = new ArrayList<>();
        point.failure().ifPresent(why -> faults.add(new Miss(Miss.Reason.INCOMPLETE, Text.firstLine(why))));
        PointData.runsOf(point)
                .flatMap(run -> excessFailures(run).stream())
                .findFirst()
                .ifPresent(faults::add);
        failedChecksOf(point)
                .forEach(finding -> faults.add(new Miss(Miss.Reason.CHECK_FAILED, Text.firstLine(finding.message()))));
        return faults;
    }

    private Optional<Miss> excessFailures(Summary run) {
        long failed = (long) run.scores().get(Metric.FAILED_REQUESTS).orElse(0);
        long sent = failed + (long) run.scores().get(Metric.SUCCESSFUL_REQUESTS).orElse(0);
        if (failed == 0 || failed / (double) sent <= objectives.allowedFailureRate()) {
            return Optional.empty();
        }
        return Optional.of(new Miss(
                Miss.Reason.FAILED_REQUESTS,
                Text.count(failed) + " of " + Text.count(sent, "request") + " failed, and " + MAX_FAILURE_RATE.flag()
                        + " is " + Text.plain(objectives.maxFailureRate())));
    }

    /** The findings of the point's accuracy checks and profilers that did not work. */
    public static List<Finding> failedChecksOf(Point point) {
        return Stream.concat(
                        PointData.runsOf(point).flatMap(run -> run.findings().stream()),
                        point.profiles().stream().flatMap(profile -> profile.findings().stream()))
                .filter(finding -> List.of(Finding.Kind.EVALUATION_FAILED, Finding.Kind.PROFILER_FAILED)
                        .contains(finding.kind()))
                .toList();
    }

    /** One check for each limit. A simulated point has no accuracy, so such a limit is not checked there. */
    public List<LimitCheck> checksOf(Point point) {
        List<LimitCheck> checks = new ArrayList<>();
        objectives.limits().forEach((metric, worst) -> {
            if (!Metrics.isAccuracy(metric) || point.estimate(metric).isPresent()) {
                checks.add(LimitCheck.of(metric, worst, point));
            } else if (!PointData.isSimulated(point)) {
                checks.add(LimitCheck.of(metric, worst, evaluatedWith(point, metric)));
            }
        });
        return checks;
    }

    /** The point at which this one's server had its accuracy measured; the point itself if there is none. */
    private Point evaluatedWith(Point point, Metric accuracy) {
        Object server = PointData.planOf(point).server().canonical(Setting.Effect.POINT);
        return others.stream()
                .filter(other -> other.estimate(accuracy).isPresent()
                        && PointData.planOf(other)
                                .server()
                                .canonical(Setting.Effect.POINT)
                                .equals(server))
                .findFirst()
                .orElse(point);
    }

    /** Why the point does not show that its server can bear its load for good; empty if it does. */
    public List<Miss> missesOf(Point point) {
        List<Miss> misses = new ArrayList<>(faultsOf(point));
        // A check that did not work says nothing about the load. A limit on its score is missed below.
        misses.removeIf(miss -> miss.reason() == Miss.Reason.CHECK_FAILED);
        for (LimitCheck check : checksOf(point)) {
            if (!check.isMet()) {
                misses.add(new Miss(Miss.Reason.LIMIT, "it missed " + check));
            }
        }
        if (PointData.warns(point, Finding.Kind.OVERLOADED)) {
            misses.add(new Miss(Miss.Reason.OVERLOADED, "its queue only grew"));
        }
        return misses;
    }

    public boolean isSustained(Point point) {
        return missesOf(point).isEmpty();
    }

    /** The same for one run of a search, which must also have delivered its rate and at least this concurrency. */
    public List<Miss> missesOfProbe(RunResult run, int concurrency) {
        List<Miss> misses = missesOf(Point.of(run));
        if (run.has(Finding.Kind.RATE_MISSED)) {
            misses.add(new Miss(Miss.Reason.RATE_MISSED, "its requests were not sent at that rate"));
        }
        int reached = ((MeasuredRun) run).peakSessions();
        if (misses.isEmpty() && reached < concurrency) {
            misses.add(new Miss(
                    Miss.Reason.CONCURRENCY_NOT_REACHED, "no more than " + reached + " were in flight at once"));
        }
        return misses;
    }
}
