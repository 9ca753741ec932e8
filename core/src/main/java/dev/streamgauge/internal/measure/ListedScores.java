package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Implements {@link Scores} as a fixed map from metric to value, with no samples from which to compute more. */
public record ListedScores(Map<Metric, Double> figures) implements Scores {
    public ListedScores {
        figures.forEach((metric, value) -> {
            if (!Double.isFinite(value)) {
                throw new IllegalArgumentException(
                        "the score " + metric + " is " + value + "; give a finite number or leave it out");
            }
        });
        figures = Copies.of(figures);
    }

    @Override
    public OptionalDouble get(Metric metric) {
        Double value = figures.get(metric);
        return value == null ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    @Override
    public Set<Metric> metrics() {
        return figures.keySet();
    }

    @Override
    public String toString() {
        return figures.toString();
    }
}
