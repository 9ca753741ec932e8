package dev.streamgauge.toolkit.accuracy;

import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import dev.streamgauge.result.internal.SampledMetric;
import java.util.OptionalDouble;

/** The scores of an {@link LmEval} task, under the metrics of {@link LmEval#metric}. Streamgauge implements this. */
public interface Accuracy extends Summary {
    /** Over the task's questions; empty if lm_eval gives none. Comparisons use it for their intervals. */
    default OptionalDouble standardError(Metric metric) {
        return scores().get(SampledMetric.standardError(metric));
    }
}
