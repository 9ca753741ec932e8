package dev.streamgauge.internal.measure;

import static dev.streamgauge.internal.plan.WorkloadSettings.STAGES;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.Stage;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds everything that a result file stores about a run. {@link MeasuredRun} computes every figure from this data.
 *
 * @param observed the scores that observers added, which the samples do not give
 * @param slice which slice of a run this is; null for the whole run
 * @param served the work that the throughputs are taken from; null if it is that of the successful requests
 */
@RecordBuilder
public record RunData(
        Instant startedAt,
        boolean complete,
        Window window,
        RunPlan plan,
        Map<String, String> metadata,
        Map<Metric, Double> observed,
        List<Finding> findings,
        List<MetricSample> readings,
        @Nullable Slice slice,
        @Nullable ServedWork served)
        implements RunDataBuilder.With {
    public RunData {
        readings = List.copyOf(readings);
        metadata = Copies.of(metadata);
        observed = Copies.of(observed);
        findings = findings.stream()
                .sorted(Comparator.comparing(finding -> !finding.isWarning()))
                .toList();
    }

    /** Makes the data of a whole run that has no metadata, observed scores or findings yet. */
    public static RunData of(Instant startedAt, boolean complete, Window window, RunPlan plan) {
        return new RunData(startedAt, complete, window, plan, Map.of(), Map.of(), List.of(), List.of(), null, null);
    }

    /** Returns the same measurements with more metadata, scores and findings. */
    public RunData plus(Map<String, String> moreMetadata, Map<Metric, Double> moreScores, List<Finding> moreFindings) {
        return withMetadata(Copies.joined(metadata, moreMetadata))
                .withObserved(Copies.joined(observed, moreScores))
                .withFindings(List.copyOf(new LinkedHashSet<>(Copies.joined(findings, moreFindings))));
    }

    /** A mix has the stages of the first part that has any. */
    List<Stage> stages() {
        return plan.workloads().values().stream()
                .flatMap(part -> part.find(STAGES).stream())
                .findFirst()
                .orElse(List.of());
    }
}
