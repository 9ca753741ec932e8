package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Line;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.steadystate.Backlog;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Judges points against their objectives, and is the only class that does. It checks each limit, finds faults such as
 * failed requests or incomplete runs, and decides whether a load can be sustained without a growing queue. Commands,
 * recipes, JUnit tests, searches, the tuner, rankings and capacity all ask it whether a point passes. {@link GateSpec}
 * is the judge of comparisons.
 *
 * @param others the points that are judged together. An accuracy is looked for among them, since only one point of each server has it.
 */
public record Judge(Objectives objectives, List<Point> others) {
    /** A rate must go on for so many times as long as a slow reply takes, before a server that is too slow for it has to show that. */
    private static final double MIN_LIFETIMES_OF_A_PROBE = 4;

    /** A server with many slots queues seldom, but then for long, so a rate passes only after this many times as long as a slow reply. */
    private static final double MIN_LIFETIMES_OF_AN_ANSWER = 25;

    /** The metadata of a search's probe has this key, whose value says what was searched, such as "rate". */
    public static final String SEARCHED_LOAD = "search.load";

    /**
     * A mean latency at a rate owes much to rare long queues. A short run often has none, and then its mean and its error both read low,
     * so a rate whose mean is over this share of its limit passes only after {@link #MIN_REQUESTS_FOR_A_MEAN}.
     */
    private static final double NEAR_LIMIT_OF_A_MEAN = 0.5;

    private static final int MIN_REQUESTS_FOR_A_MEAN = 3000;

    /** A slow server could not serve so many requests within a search's budget, so this much measuring does instead. */
    private static final double ENOUGH_SECONDS_FOR_A_MEAN = 1200;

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
        return new Verdicts(lines, limits);
    }

    /** For a sweep of loads, some of which are meant to be too much: each must run whole, and one must meet the limits. */
    public static Verdicts ofAnyLoad(List<Point> loads, Objectives objectives) {
        List<Line> lines = new ArrayList<>();
        Judge judge = new Judge(objectives);
        loads.forEach(load -> judge.faultsOf(load).forEach(fault -> lines.add(lineOf(load, fault))));
        if (objectives.hasLimits()) {
            Optional<Point> promising =
                    loads.stream().filter(judge::isPromising).findFirst();
            Judge strict = new Judge(new Objectives(objectives.limits(), objectives.maxFailureRate(), false), loads);
            Optional<Point> passing = loads.stream().filter(strict::isSustained).findFirst();
            if (passing.isPresent()) {
                lines.add(Line.of(
                        true,
                        "",
                        "SLO",
                        "a load meets " + objectives + ", such as " + PointData.labelOf(passing.get())));
            } else if (promising.isPresent()
                    || loads.stream()
                            .anyMatch(load -> strict.missesOf(load).stream().allMatch(Miss::isUndecided))) {
                Point nearest = promising
                        .or(() -> loads.stream()
                                .filter(load -> strict.missesOf(load).stream().allMatch(Miss::isUndecided))
                                .findFirst())
                        .orElseThrow();
                Verdicts.Status status =
                        objectives.allowsUndecided() ? Verdicts.Status.ALLOWED : Verdicts.Status.UNDECIDED;
                lines.add(new Line(
                        status,
                        "",
                        "SLO",
                        "no load is shown to meet " + objectives + "; at " + nearest.name() + ", "
                                + strict.missesOf(nearest).get(0)));
            } else {
                lines.add(Line.of(false, "", "SLO", "no load meets " + objectives));
            }
        }
        return new Verdicts(lines, objectives.limits());
    }

    /** A line for each fault of the point's runs, and one for each limit. */
    private List<Line> linesOf(Point point) {
        List<Line> lines = new ArrayList<>();
        if (!point.isSkipped()) {
            faultsOf(point).forEach(fault -> lines.add(lineOf(point, fault)));
        }
        for (LimitCheck check : checksOf(point)) {
            lines.add(decide(check)
                    .line(
                            check.point().name(),
                            nameOfCheck(check.metric()),
                            PointData.labelOf(check.point()) + ", SLO ",
                            objectives.allowsUndecided()));
        }
        return lines;
    }

    private Decision decide(LimitCheck check) {
        return check.decide(objectives.limits().size() * Math.max(1, others.size()));
    }

    /** Returns a decision on each limit. A fault of the point's runs is a fail too. */
    public List<Decision> decisionsOn(Point point) {
        return Stream.concat(
                        faultsOf(point).stream().map(fault -> Decision.fail(fault.text())),
                        checksOf(point).stream().map(this::decide))
                .toList();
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
        long sent = PointData.requestsIn(Point.of(run));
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
        String searched = PointData.metadata(point, SEARCHED_LOAD);
        if (searched.isEmpty() || point.runs().isEmpty()) {
            return missesOfLoad(point);
        }
        // A probe is judged by itself, as its search did, so that a report and a fleet's size agree with the search's
        // answer.
        int concurrency = searched.equals("concurrency")
                ? PointData.planOf(point).maxConcurrency().orElse(0)
                : 0;
        return new Judge(objectives).missesOfProbe(point, concurrency);
    }

    private List<Miss> missesOfLoad(Point point) {
        List<Miss> misses = new ArrayList<>(faultsOf(point));
        // A check that did not work says nothing about the load. A limit on its score is missed below.
        misses.removeIf(miss -> miss.reason() == Miss.Reason.CHECK_FAILED);
        for (LimitCheck check : checksOf(point)) {
            Decision decision = decide(check);
            if (decision.status() == Verdicts.Status.FAIL) {
                misses.add(new Miss(Miss.Reason.LIMIT, "it missed " + decision.text(), 0, check));
            } else if (decision.isUndecided()) {
                Miss.Reason reason = decision.looksMet() ? Miss.Reason.UNPROVEN : Miss.Reason.LIKELY_LIMIT;
                misses.add(new Miss(
                        reason,
                        "it is undecided on " + decision.text(),
                        decision.remedy() == Decision.Remedy.NONE ? 0 : decision.growth(),
                        check));
            }
        }
        Backlog backlog = objectives.hasLimits() ? backlogOf(point) : Backlog.LEVEL;
        if (backlog == Backlog.GROWING || PointData.warns(point, Finding.Kind.OVERLOADED)) {
            misses.add(new Miss(Miss.Reason.OVERLOADED, "its queue only grew"));
        } else if (backlog == Backlog.UNKNOWN) {
            misses.add(new Miss(
                    Miss.Reason.UNPROVEN, "its queue may be growing, which a run of twice the length could decide", 3));
        }
        misses.removeIf(miss -> objectives.allowsUndecided() && miss.looksGood());
        misses.sort(Comparator.comparing(Miss::isUndecided));
        return misses;
    }

    /** Tests a load at a constant rate. Any other load, and another tool's summary, has no backlog to test. */
    static Backlog backlogOf(Point point) {
        if (!hasConstantRate(point)) {
            return Backlog.LEVEL;
        }
        return Backlog.of(point.runs().stream()
                .map(run -> ((MeasuredRun) run).window().rows())
                .toList());
    }

    private static boolean hasConstantRate(Point point) {
        RunPlan plan = PointData.planOf(point);
        return plan.isPaced() && plan.hasConstantLoad() && !point.runs().isEmpty();
    }

    /** Returns by what factor a rate's runs must grow before its mean latencies can be believed, or 0 if none is near its limit. */
    private double growthForMeans(Point point) {
        boolean isNearLimit = checksOf(point).stream()
                .filter(check -> Metrics.statisticOf(check.metric())
                        .filter(statistic -> statistic.percent().isEmpty())
                        .isPresent())
                .anyMatch(check -> check.ratioToLimit() > NEAR_LIMIT_OF_A_MEAN);
        return isNearLimit
                ? Math.min(
                        MIN_REQUESTS_FOR_A_MEAN / (double) PointData.requestsIn(point),
                        ENOUGH_SECONDS_FOR_A_MEAN / PointData.sumOf(point, Metric.DURATION))
                : 0;
    }

    public boolean isSustained(Point point) {
        return missesOf(point).isEmpty();
    }

    /** Whether the point passes, or would if more measuring bore its figures out. */
    public boolean isPromising(Point point) {
        return missesOf(point).stream().allMatch(Miss::looksGood);
    }

    /** Returns the misses of one load of a search, which must also have delivered its rate for long enough, or reached this concurrency. */
    public List<Miss> missesOfProbe(Point point, int concurrency) {
        List<Miss> misses = missesOfLoad(point);
        if (Validity.missedItsRate(point)) {
            misses.add(0, new Miss(Miss.Reason.RATE_MISSED, "its requests were not sent at that rate"));
        }
        MeasuredRun last = (MeasuredRun) point.runs().get(point.runs().size() - 1);
        if (misses.stream().allMatch(Miss::isUndecided) && last.peakSessions() < concurrency) {
            misses.add(
                    0,
                    new Miss(
                            Miss.Reason.CONCURRENCY_NOT_REACHED,
                            "no more than " + last.peakSessions() + " were in flight at once"));
        }
        if (hasConstantRate(point) && misses.stream().allMatch(Miss::isUndecided)) {
            double shortfall = Math.max(
                    MIN_LIFETIMES_OF_A_PROBE / Backlog.lifetimesIn(last.window().rows()),
                    Backlog.MIN_REQUESTS / (double) Math.max(1, last.successful()));
            double lifetimes = point.runs().stream()
                    .mapToDouble(run ->
                            Backlog.lifetimesIn(((MeasuredRun) run).window().rows()))
                    .sum();
            double growthToConfirm = Math.max(MIN_LIFETIMES_OF_AN_ANSWER / lifetimes, growthForMeans(point));
            if (shortfall <= 1 && growthToConfirm > 1 && !objectives.allowsUndecided()) {
                misses.add(new Miss(
                        Miss.Reason.UNCONFIRMED,
                        "its runs were too short to meet a rare burst of slow requests",
                        growthToConfirm));
            } else if (shortfall > 1) {
                double growth =
                        1 + Math.min(shortfall, 1000) * Summaries.requestsOf(last) / PointData.requestsIn(point);
                misses.add(new Miss(Miss.Reason.TOO_SHORT, "its requests stopped before a queue could build", growth));
            }
        }
        return misses;
    }
}
