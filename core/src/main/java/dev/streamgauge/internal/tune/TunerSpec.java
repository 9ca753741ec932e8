package dev.streamgauge.internal.tune;

import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code Tuner} holds.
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

    /** Checks that the metric is one whose rise, or whose fall, is a gain. */
    public static Metric goal(Metric metric, boolean maximizes) {
        if (metric.isHigherBetter() != maximizes) {
            throw new IllegalArgumentException(
                    metric + " is better when it is " + (maximizes ? "lower; use minimize" : "higher; use maximize"));
        }
        return metric;
    }
}
