package dev.streamgauge.result;

import dev.streamgauge.internal.measure.ListedSummary;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.store.RunFileWriter;
import dev.streamgauge.internal.store.SummaryFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * Figures, with how they came about and how far to trust them. Immutable. A {@link RunResult} is one that also has its
 * samples; another tool's result, an offline run and an accuracy check are no more than this.
 *
 * <p>Streamgauge implements this.
 */
public interface Summary {
    /** Figures from anywhere, such as a published table. */
    static Summary of(Scores scores, Map<String, String> metadata, List<Finding> findings) {
        return new ListedSummary(scores, RunPlan.UNKNOWN, metadata, findings);
    }

    /**
     * Reads a file written by {@link #save}. One that has samples comes back as a {@link RunResult}.
     *
     * @throws IOException naming the file and the place in it
     */
    static Summary load(Path file) throws IOException {
        return SummaryFile.KIND.equals(SummaryFile.kindOf(file)) ? SummaryFile.read(file) : RunResult.load(file);
    }

    /** Every figure that can be compared, those that observers added included. */
    Scores scores();

    /**
     * The standard error of a score that is a mean over questions, such as an accuracy, in the score's unit; empty for
     * any other score. Comparisons use it.
     */
    default OptionalDouble standardError(Metric metric) {
        return scores().get(SampledMetric.standardError(metric));
    }

    /** Why the numbers might not be believed, warnings first. */
    List<Finding> findings();

    /** Whether there is a finding of this kind, be it a warning or a note. */
    default boolean has(Finding.Kind kind) {
        return findings().stream().anyMatch(finding -> finding.kind().equals(kind));
    }

    /** What was asked of the run. It has no settings if the figures came with no word of how they were measured. */
    Plan plan();

    /** The workload, endpoint, versions and the client's own health, under keys such as {@code workload.seed}. */
    Map<String, String> metadata();

    /** False if a deadline, a cancellation or a fault ended the work early. */
    default boolean isComplete() {
        return !has(Finding.Kind.INCOMPLETE);
    }

    /** Writes versioned JSON, atomically, making folders as needed. */
    default void save(Path file) throws IOException {
        if (this instanceof MeasuredRun run) {
            RunFileWriter.write(run, file);
        } else {
            SummaryFile.write(this, file);
        }
    }
}
