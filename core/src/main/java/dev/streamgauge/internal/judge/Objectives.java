package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.measure.ListedScores;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import java.util.Map;

/** Says what a result must achieve. {@link Judge} holds results to it.
 *
 * @param limits the worst that each metric may be, in its unit. Equality passes.
 * @param maxFailureRate the share of a run's requests that may fail
 * @param allowsUndecided whether a limit passes that the evidence does not decide
 */
public record Objectives(Map<Metric, Double> limits, double maxFailureRate, boolean allowsUndecided) {
    public static final Objectives NONE = new Objectives(Map.of());

    public Objectives {
        limits = new ListedScores(limits).figures();
    }

    public Objectives(Map<Metric, Double> limits) {
        this(limits, 0, false);
    }

    /** Reads the settings of {@link ClientSettings#OBJECTIVES}. */
    public static Objectives of(Settings client) {
        return new Objectives(client.get(SLO), client.get(MAX_FAILURE_RATE), client.get(ALLOW_UNDECIDED));
    }

    public Settings settings() {
        return Settings.of(SLO, limits)
                .with(MAX_FAILURE_RATE, maxFailureRate)
                .with(ALLOW_UNDECIDED, allowsUndecided)
                .withoutDefaults();
    }

    public Objectives and(Metric metric, double worst) {
        return new Objectives(Copies.plus(limits, metric, worst), maxFailureRate, allowsUndecided);
    }

    /** Returns the objectives that a point's plan stores, with these in place of any on the same metrics. */
    public Objectives addedToThoseOf(Point point) {
        return of(PointData.planOf(point).client().mergedWith(settings()));
    }

    public boolean hasLimits() {
        return !limits.isEmpty();
    }

    /** A limit on the failures themselves takes the place of the default, which allows none. */
    double allowedFailureRate() {
        boolean limitsFailures = limits.containsKey(Metric.FAILURE_RATE) || limits.containsKey(Metric.FAILED_REQUESTS);
        return limitsFailures && maxFailureRate == 0 ? 1 : maxFailureRate;
    }

    public static String describe(Metric metric, double worst) {
        return metric
                + (metric.isHigherBetter() ? " at least " : " at most ")
                + Text.plain(worst)
                + (metric.unit().matches("share|score|count") ? "" : " " + metric.unit());
    }

    @Override
    public String toString() {
        return Text.join(", ", limits.entrySet(), limit -> describe(limit.getKey(), limit.getValue()));
    }
}
