package dev.streamgauge.result;

import dev.streamgauge.internal.measure.ListedScores;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Figures by metric: what comparisons, gates and frontiers take. Immutable. Streamgauge implements this. */
public interface Scores {
    /** Figures from anywhere, such as a published table. */
    static Scores of(Map<Metric, Double> figures) {
        return new ListedScores(figures);
    }

    /** In the metric's unit; empty if there is no such figure. */
    OptionalDouble get(Metric metric);

    /** The metrics that have a figure. A run's scores also answer for any other percentile of a {@link Latency}. */
    Set<Metric> metrics();
}
