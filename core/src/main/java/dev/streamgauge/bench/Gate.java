package dev.streamgauge.bench;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.result.Metric;
import java.util.Map;

/**
 * Fails a build on a regression. Immutable.
 *
 * <p>It goes by the measured change unless it is told to look {@link #beyondNoise}, and prints the verdict beside it. It also
 * fails whatever it cannot vouch for: nothing run, a point that is missing, incomplete or has failed requests, no baseline, a
 * different workload, or old runs of a server that may have changed.
 */
public final class Gate extends SpecHolder<GateSpec> {
    private Gate(GateSpec spec) {
        super(spec);
    }

    /** Fails if the metric is worse than its baseline by more than this share, such as 0.05. */
    public static Gate on(Metric metric, double allowedLoss) {
        return new Gate(new GateSpec(Map.of(), 0)).and(metric, allowedLoss);
    }

    /** Adds a metric that must hold too, with its own allowed share. */
    public Gate and(Metric metric, double allowedLoss) {
        boolean valid = allowedLoss >= 0 && allowedLoss < (metric.isHigherBetter() ? 1 : Double.POSITIVE_INFINITY);
        Checks.require(valid, "the allowed loss of " + metric, allowedLoss, "a share such as 0.05 for 5%");
        return new Gate(new GateSpec(Copies.plus(spec().allowedLosses(), metric, allowedLoss), spec().maxForks()));
    }

    /**
     * Fails only on a change that is beyond both the allowance and its own 95% interval. Under {@link Runner#runGated}, a point
     * whose interval reaches to both sides of the allowance gets more forks, up to so many in all.
     */
    public Gate beyondNoise(int maxForks) {
        return new Gate(new GateSpec(spec().allowedLosses(), Checks.between("the most forks", maxForks, 1, 1000)));
    }

    /** Matches points by name. A point of the baseline that did not run fails too. */
    public Outcome check(Results baseline, Results current) {
        return spec().check(baseline, current);
    }

    /** Judges one point against another, whatever their names. */
    public Outcome check(Point baseline, Point current) {
        return new Verdicts(spec().judge(baseline, current));
    }

    /** A gate's answer; {@code toString} has a line for each point and metric, failures first. Streamgauge implements this. */
    public interface Outcome {
        /** Whether there is nothing to fail the build for. */
        boolean passed();

        /** Throws an {@link AssertionError} with the figures, unless it passed. */
        default void require() {
            if (!passed()) {
                throw new AssertionError(toString());
            }
        }
    }
}
