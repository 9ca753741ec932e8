package dev.streamgauge.internal.judge;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricSpec;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.internal.steadystate.Backlog;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Holds one point to one limit on a metric, and decides whether the evidence shows the limit to be met. */
public record LimitCheck(Metric metric, Relation relation, double limit, Point point) {
    /** A figure that is exactly at its limit fails with at most this probability, over all the checks of a verdict. */
    private static final double FALSE_FAIL_RATE = 0.025;

    /** A mean passes if its 95% interval is on the good side of the limit. */
    private static final double FALSE_PASS_RATE_OF_MEANS = 0.025;

    /** A percentile under this share of its limit passes whatever its queue was doing. */
    private static final double FAR_BELOW_LIMIT = 0.1;

    /** Where the figure must lie with respect to the limit. */
    public enum Relation {
        AT_LEAST,
        AT_MOST,
        BELOW;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** Returns the check of an objective, whose relation follows from the direction in which the metric is better. */
    public static LimitCheck of(Metric metric, double worst, Point point) {
        return new LimitCheck(metric, metric.isHigherBetter() ? Relation.AT_LEAST : Relation.AT_MOST, worst, point);
    }

    /** Returns the figure as a multiple of its limit, such that more than 1 is a miss. */
    public double ratioToLimit() {
        double figure = point.estimate(metric).map(Estimate::mean).orElse(Double.NaN);
        return relation == Relation.AT_LEAST ? limit / figure : figure / limit;
    }

    /** {@code checks} is how many checks the verdict has in all. The more there are, the more evidence a fail takes. */
    public Decision decide(int checks) {
        String objective = metric + " " + relation + " " + Text.plain(limit) + ": ";
        Optional<Estimate> estimate = point.estimate(metric);
        if (estimate.isEmpty()) {
            return Decision.fail(
                    objective + "it has no such figure" + (point.failure().isPresent() ? " from a complete run" : ""));
        }
        String figures = objective + estimate.get();
        double falseFailRate = FALSE_FAIL_RATE / checks;
        List<Summary> runs = PointData.runsOf(point).filter(Summary::isComplete).toList();
        Optional<ShareOverLimit> share = relation == Relation.AT_LEAST
                ? Optional.empty()
                : ShareOverLimit.of(runs, metric, relation == Relation.BELOW ? Math.nextDown(limit) : limit);
        Decision decision =
                share.isPresent() ? byShare(share.get(), figures, falseFailRate) : byFigure(figures, falseFailRate);
        Optional<String> doubt = Optional.empty();
        double excess = new LimitCheck(fromDueTime(), relation, limit, point).ratioToLimit() - 1;
        if (decision.looksMet()) {
            doubt = Validity.whatFlatters(point, metric);
        } else if (!decision.isUndecided() && excess > 0) {
            // With no excess in the figure it was failed requests that missed the limit, and nothing excuses those.
            doubt = Validity.whatHarms(point, fromDueTime(), excess);
        }
        return doubt.map(why -> Decision.invalid(figures, why, decision.looksMet()))
                .orElse(decision);
    }

    private Decision byShare(ShareOverLimit share, String figures, double falseFailRate) {
        if (share.isShownMet() && mayHaveGrowingQueue()) {
            return Decision.needsMore(
                    figures + ", but the queue may have been growing",
                    Decision.Remedy.REQUESTS,
                    3,
                    PointData.requestsIn(point),
                    "request",
                    true);
        }
        if (share.isShownMet()) {
            return Decision.pass(figures);
        }
        String counted = figures + "; " + Text.count(share.over()) + " of " + Text.count(share.samples())
                + " were over the limit"
                + (PointData.failedIn(point) > 0 ? " or failed" : "")
                + (PointData.warns(point, Finding.Kind.RATE_MISSED)
                        ? ", timed from when they were due"
                                + point.estimate(fromDueTime())
                                        .map(figure -> ", which gives " + figure)
                                        .orElse("")
                        : "");
        if (share.isShownMissed(falseFailRate)) {
            return Decision.fail(counted);
        }
        return Decision.needsMore(
                counted + (share.designEffect() >= 2 ? ", but the slower requests came in clusters" : ""),
                Decision.Remedy.REQUESTS,
                share.growthToDecide(falseFailRate),
                PointData.requestsIn(point),
                "request",
                share.looksMet());
    }

    /** A queue near saturation takes long to build, so a run that is within its limit may only have ended too soon. */
    private boolean mayHaveGrowingQueue() {
        return new LimitCheck(fromDueTime(), relation, limit, point).ratioToLimit() > FAR_BELOW_LIMIT
                && List.of(Backlog.UNKNOWN, Backlog.GROWING).contains(Judge.backlogOf(point));
    }

    private Decision byFigure(String figures, double falseFailRate) {
        Metric judged = fromDueTime();
        FigureWithError figure = FigureWithError.of(point, judged).orElseThrow();
        String shown = judged.equals(metric) || !PointData.warns(point, Finding.Kind.RATE_MISSED)
                ? figures
                : figures + ", and " + Text.figure(figure.value()) + " from when they were due";
        if (isTakenAsItStands(figure)) {
            double value = point.estimate(metric).orElseThrow().mean();
            return isWithinLimit(value) ? passIfEnoughRequests(shown) : Decision.fail(shown);
        }
        if (figure.basis() == FigureWithError.Basis.REQUESTS) {
            shown += ", with a standard error of " + Text.figure(figure.standardError()) + figure.caveat();
        }
        // A test may bound a metric from its good side too, so the direction comes from the relation.
        boolean isHigherBetter = relation == Relation.AT_LEAST;
        Change fromLimit = new Change(FigureWithError.exact(limit), figure);
        double confidenceOfMiss = fromLimit.confidenceOfLossBeyond(0, isHigherBetter);
        if (confidenceOfMiss <= FALSE_PASS_RATE_OF_MEANS) {
            return Decision.pass(shown);
        }
        if (confidenceOfMiss >= 1 - falseFailRate) {
            return Decision.fail(shown);
        }
        return Decision.needsMore(
                shown, figure, fromLimit.growthToDecide(0, isHigherBetter), point, isWithinLimit(figure.value()));
    }

    /** Counts of failures and the slowest request are facts about the runs, and another tool's percentile has no requests to count. */
    private boolean isTakenAsItStands(FigureWithError figure) {
        LatencyStatistic statistic = Specs.of(metric).unsliced().statistic();
        return figure.standardError() == 0
                || limit == 0
                || Metrics.countsFailures(metric)
                || (statistic != null && statistic.percent().isPresent());
    }

    private Decision passIfEnoughRequests(String figures) {
        long requests = PointData.requestsIn(point);
        long needed = relation == Relation.AT_LEAST ? 0 : SampleSizes.minimumFor(metric);
        if (requests == 0 || needed == 0) {
            return Decision.pass(figures);
        }
        double allowedShare = 1
                - requireNonNull(Specs.of(metric).unsliced().statistic())
                                .percent()
                                .orElseThrow()
                        / 100;
        if (PointData.failedIn(point) > allowedShare * requests) {
            return Decision.fail(figures + ", but " + Text.count(PointData.failedIn(point)) + " of "
                    + Text.count(requests, "request") + " failed");
        }
        return requests >= needed
                ? Decision.pass(figures)
                : Decision.needsMore(
                        figures, Decision.Remedy.REQUESTS, needed / (double) requests, requests, "request", true);
    }

    private boolean isWithinLimit(double figure) {
        return switch (relation) {
            case AT_LEAST -> figure >= limit;
            case AT_MOST -> figure <= limit;
            case BELOW -> figure < limit;
        };
    }

    /** A user also waits while a request is held back in the client, so at a set rate the figure includes that wait. */
    private Metric fromDueTime() {
        LatencyStatistic statistic = Metrics.statisticOf(metric).orElse(null);
        Latency fromDue = statistic == null
                ? null
                : Map.of(Latency.TTFT, Latency.TTFT_FROM_DUE, Latency.E2EL, Latency.E2EL_FROM_DUE)
                        .get(statistic.latency());
        if (statistic == null || fromDue == null) {
            return metric;
        }
        Metric timedFromDue = Metrics.of(MetricSpec.of(new LatencyStatistic(fromDue, statistic.percent())));
        return PointData.meanOfRuns(point, timedFromDue).isPresent() ? timedFromDue : metric;
    }
}
