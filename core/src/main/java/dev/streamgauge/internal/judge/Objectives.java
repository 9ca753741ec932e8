package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.ListedScores;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import java.util.Map;

/**
 * What a result must achieve. {@link Judge} holds results to it.
 *
 * @param limits the worst that each metric may be, in its unit. Equality passes.
 * @param maxFailureRate the share of a run's requests that may fail
 */
public record Objectives(Map<Metric, Double> limits, double maxFailureRate) {
    public static final Objectives NONE = new Objectives(Map.of());

    public Objectives {
        limits = new ListedScores(limits).figures();
    }

    public Objectives(Map<Metric, Double> limits) {
        this(limits, 0);
    }

    /** Reads the settings of {@link ClientSettings#OBJECTIVES}. */
    public static Objectives of(Settings client) {
        return new Objectives(client.get(SLO), client.get(MAX_FAILURE_RATE));
    }

    public Settings settings() {
        return Settings.of(SLO, limits).with(MAX_FAILURE_RATE, maxFailureRate).withoutDefaults();
    }

    public Objectives and(Metric metric, double worst) {
        return new Objectives(Copies.plus(limits, metric, worst), maxFailureRate);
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
