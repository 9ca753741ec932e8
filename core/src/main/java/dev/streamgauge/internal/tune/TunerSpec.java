package dev.streamgauge.internal.tune;

import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of the public {@code Tuner}. {@link ExperimentEvaluator#tune} runs it.
 *
 * @param goal null until it is stated
 * @param time null if only the starts are limited
 */
@RecordBuilder
public record TunerSpec(
        RunnerSpec runner,
        @Nullable Metric goal,
        Objectives objectives,
        int starts,
        @Nullable Duration time) implements TunerSpecBuilder.With {
    public static final int DEFAULT_STARTS = 40;
    public static final int MAX_STARTS = 500;

    /** Checks that the metric gets better in the direction in which it is to be optimized, and returns it. */
    public static Metric goal(Metric metric, boolean maximizes) {
        if (metric.isHigherBetter() != maximizes) {
            throw new IllegalArgumentException(
                    metric + " is better when it is " + (maximizes ? "lower; use minimize" : "higher; use maximize"));
        }
        return metric;
    }
}
