package dev.streamgauge.bench;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.tune.ExperimentEvaluator;
import dev.streamgauge.internal.tune.TunerSpec;
import dev.streamgauge.result.Metric;
import java.time.Duration;
import java.util.Optional;

/**
 * Looks for the best of a runner's points, with far fewer server starts than measuring them all would take. Its first point is
 * the starting one. It resumes from the runner's output folder. Immutable.
 *
 * <pre>{@code
 * Tuner.of(Runner.of(GptOss.class)).maximize(Metric.OUTPUT_THROUGHPUT).slo(Latency.TTFT.percentile(99), 500).starts(40).run();
 * }</pre>
 */
public final class Tuner extends SpecHolder<TunerSpec> {
    private Tuner(TunerSpec spec) {
        super(spec);
    }

    /** Each point that it tries gets one fork, with the runner's warm-up and measured iterations. */
    public static Tuner of(Runner runner) {
        return new Tuner(new TunerSpec(Specs.of(runner), null, Objectives.NONE, TunerSpec.DEFAULT_STARTS, null));
    }

    /** Sets the goal to a metric for which higher is better. */
    public Tuner maximize(Metric metric) {
        return new Tuner(spec().withGoal(TunerSpec.goal(metric, true)));
    }

    /** Sets the goal to a metric for which lower is better. */
    public Tuner minimize(Metric metric) {
        return new Tuner(spec().withGoal(TunerSpec.goal(metric, false)));
    }

    /** The worst that a metric may be at the winner, in its unit. It may be the score of an {@link Evaluation}. */
    public Tuner slo(Metric metric, double worst) {
        return new Tuner(spec().withObjectives(spec().objectives().and(metric, worst)));
    }

    /** The most server starts in all, those that measure the winner again included. From 1 to 500; the default is 40. */
    public Tuner starts(int count) {
        return new Tuner(spec().withStarts(Checks.between("starts", count, 1, TunerSpec.MAX_STARTS)));
    }

    /** Sets a time budget. The tuner stops exploring in time to measure the winner again, and starts no server after this long. */
    public Tuner time(Duration budget) {
        return new Tuner(spec().withTime(Checks.positive("time", budget)));
    }

    /**
     * Runs the tuner. If the thread is interrupted, it returns what it has found so far.
     *
     * @throws IllegalStateException if it has nothing to maximize or minimize; and whatever {@link Runner#run} throws
     */
    public Outcome run() {
        return ExperimentEvaluator.tune(spec());
    }

    /** What a tuner found. {@code toString} says it in words, with the server's command. Streamgauge implements this. */
    public interface Outcome {
        /** The winner's new runs, or the starting point if that is no worse; empty if nothing met the objectives. */
        Optional<Point> best();

        /** The winner's new runs against the starting point's; empty if they are one point, or either has none. */
        Optional<Comparison> gain();

        /** Every point that was tried. */
        Results results();
    }
}
