package dev.streamgauge.internal.store;

import static dev.streamgauge.internal.plan.ClientSettings.SHARD;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Merges the results of the shards of one load, which must count time from the same origin. It joins their samples and
 * recomputes every figure. It then audits the merged run, and keeps the findings that only a shard could know.
 */
public final class RunMerge {
    private RunMerge() {}

    /**
     * The keys of {@code parts} are the names that prefix each shard's findings. {@code more} holds findings about the
     * whole load.
     */
    public static RunResult of(Map<String, RunResult> parts, Map<String, String> metadata, List<Finding> more) {
        Collection<RunResult> runs = parts.values();
        Window all = Window.merge(
                runs.stream().map(part -> ((MeasuredRun) part).window()).toList());
        // A sample may lack the very first request and the very last.
        boolean isSample = all.totals() != null;
        long firstSend = isSample
                ? 0
                : all.rows().stream().mapToLong(row -> row.sentNanos).min().orElse(0);
        long lastEnd = isSample ? all.toNanos() : all.lastEndNanos();
        RunResult largest = Collections.max(
                runs, Comparator.comparingInt(part -> part.requests().size()));
        boolean complete = runs.stream().allMatch(RunResult::isComplete)
                && more.stream().noneMatch(finding -> finding.kind().equals(Finding.Kind.INCOMPLETE));
        RunPlan plan = RunPlan.of(largest);
        RunData whole = RunData.of(
                        largest.startedAt(),
                        complete,
                        all.spanning(firstSend, lastEnd),
                        plan.withClient(plan.client().without(SHARD)))
                .plus(metadata, Map.of(), more);
        return new MeasuredRun(whole.plus(Map.of(), Map.of(), Copies.joined(ownFindings(parts), audit(whole))));
    }

    private static List<Finding> audit(RunData run) {
        return Audit.byPart(run, Protocols::factsOf);
    }

    /**
     * Returns the findings that only a shard can know, such as that its client fell behind. Findings that follow from
     * samples are left out, because the audit of the merged run finds them again.
     */
    private static List<Finding> ownFindings(Map<String, RunResult> parts) {
        List<Finding> own = new ArrayList<>();
        for (Map.Entry<String, RunResult> part : parts.entrySet()) {
            List<Finding> audited = audit(((MeasuredRun) part.getValue()).data());
            for (Finding finding : part.getValue().findings()) {
                boolean ofAll = !finding.kind().equals(Finding.Kind.INCOMPLETE)
                        && parts.values().stream()
                                .allMatch(other -> other.findings().contains(finding));
                if (!audited.contains(finding)) {
                    own.add(ofAll ? finding : Summaries.reworded(finding, part.getKey() + ": " + finding.message()));
                }
            }
        }
        return own;
    }
}
