package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;

/**
 * Holds the user's choices of what a report shows. An empty list leaves the choice to the report.
 *
 * @param gpus the count for runs that do not record one; 0 if it is not stated
 * @param split whether the report compares its own two runs or series
 * @param gpuPrice for an hour; 0 if it is not stated
 */
@RecordBuilder
public record View(
        List<String> groupBy,
        List<Metric> metrics,
        int gpus,
        boolean split,
        boolean isHistory,
        Objectives objectives,
        double gpuPrice)
        implements ViewBuilder.With {
    static final View DEFAULT = new View(List.of(), List.of(), 0, false, false, Objectives.NONE, 0);
}
