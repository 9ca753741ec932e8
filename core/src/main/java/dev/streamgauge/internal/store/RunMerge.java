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

/** Joins the parts of one load that counted from one origin. Samples are joined, and every figure is worked out afresh. */
public final class RunMerge {
    private RunMerge() {}

    /** {@code parts} are by the name that their findings get, and {@code more} is what is known of the whole. */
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

    /** What only a part can know, such as that its client fell behind. What its samples show is found again in the whole. */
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
