package dev.streamgauge.bench;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.result.Metric;
import java.util.Map;

/**
 * Fails a build on a regression. Immutable.
 * <p>It passes if the whole interval of the change is within the allowance, and fails if the whole interval is beyond it. Otherwise it
 * is undecided, which is not a pass, and {@link Runner#runGated} measures more. At a set rate, a gate on a throughput also holds the
 * median TTFT and TPOT. It fails if nothing ran, if a point is missing or incomplete, or if the workloads differ.
 */
public final class Gate extends SpecHolder<GateSpec> {
    private Gate(GateSpec spec) {
        super(spec);
    }

    /** Fails if the metric is worse than its baseline by more than this share, such as 0.05. */
    public static Gate on(Metric metric, double allowedLoss) {
        return new Gate(new GateSpec(Map.of())).and(metric, allowedLoss);
    }

    /** Adds a metric that must hold too, with its own allowed share. */
    public Gate and(Metric metric, double allowedLoss) {
        Checks.notNull("metric", metric);
        boolean valid = allowedLoss >= 0 && allowedLoss < (metric.isHigherBetter() ? 1 : Double.POSITIVE_INFINITY);
        Checks.require(valid, "the allowed loss of " + metric, allowedLoss, "a share such as 0.05 for 5%");
        return new Gate(spec().withAllowedLosses(Copies.plus(spec().allowedLosses(), metric, allowedLoss)));
    }

    /** The most forks that {@link Runner#runGated} gives an undecided point, even if it has a stated number. The default is 12. */
    public Gate beyondNoise(int maxForks) {
        return new Gate(spec().withJudging(
                        spec().judging().with(BUDGET_FORKS, Checks.between("the most forks", maxForks, 1, 1000))));
    }

    /** Lets a change pass that the evidence does not decide, so that only a regression that is shown fails the build. */
    public Gate allowUndecided() {
        return new Gate(spec().withJudging(spec().judging().with(ALLOW_UNDECIDED, true)));
    }

    /** Matches points by name. A point of the baseline that did not run fails too. */
    public Outcome check(Results baseline, Results current) {
        Checks.notNull("baseline", baseline);
        Checks.notNull("current", current);
        return spec().check(baseline, current);
    }

    /** Judges one point against another, whatever their names. */
    public Outcome check(Point baseline, Point current) {
        Checks.notNull("baseline", baseline);
        Checks.notNull("current", current);
        return new Verdicts(spec().judge(baseline, current, 1));
    }

    /** A gate's answer; {@code toString} has a line for each point and metric, failures first. Streamgauge implements this. */
    public interface Outcome {
        /** Whether there is nothing to fail the build for. */
        boolean passed();

        /** Whether it did not pass although nothing failed, because the evidence was too weak. Its text says what would decide it. */
        boolean isUndecided();

        /** Throws an {@link AssertionError} with the figures, unless it passed. */
        default void require() {
            if (!passed()) {
                throw new AssertionError(toString());
            }
        }
    }
}
