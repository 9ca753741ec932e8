package dev.streamgauge.internal.trace;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the recorded requests of one agent and its sub-agents, timed on one clock, and turns them into the steps of a
 * replay for {@link ReplayItems}. For each request it works out which replies to wait for, how long to wait after them,
 * and how many tokens a prefix cache could reuse.
 *
 * @param chains one for the agent, followed by one for each sub-agent. Within a chain, each request waits for the reply
 *     before it
 * @param sharesBlocks whether its block ids mean the same in other sessions
 * @param startNanos when it began on the trace's clock; {@link #NO_CLOCK} if the trace has none that its sessions share
 */
record AgentSession(List<Chain> chains, boolean sharesBlocks, long startNanos) {

    static final long NO_CLOCK = -1;
    /** {@code isAwaited} says whether the agent's next request waits for this chain's last reply. */
    record Chain(List<TraceRow> rows, boolean isAwaited) {}

    /** Reads a file's sessions one at a time, in the order of their starts if they share a clock. */
    interface Source extends Closeable {
        /** Returns the next session, or null at the end of the file. */
        @Nullable
        AgentSession next() throws IOException;
    }

    private record ChainRow(TraceRow row, int chain) {}

    /**
     * Orders the requests by time, and works out which replies each must wait for. The list is empty if no request can
     * be sent.
     */
    List<ReplayItem.Step> steps(Predicate<TraceRow> canBeSent, TraceSelection selection, SeenBlocks seen) {
        List<ChainRow> byTime = new ArrayList<>();
        int[] remaining = new int[chains.size()];
        for (int chain = 0; chain < chains.size(); chain++) {
            for (TraceRow row :
                    chains.get(chain).rows().stream().filter(canBeSent).toList()) {
                byTime.add(new ChainRow(row, chain));
                remaining[chain]++;
            }
        }
        byTime.sort(Comparator.comparingLong(each -> each.row().nanos()));
        int[] latest = new int[chains.size()];
        Arrays.fill(latest, -1);
        List<Integer> finishedSubAgents = new ArrayList<>();
        List<ReplayItem.Step> steps = new ArrayList<>();
        for (ChainRow next : byTime) {
            int chain = next.chain();
            List<Integer> after = new ArrayList<>();
            if (!steps.isEmpty()) {
                // A sub-agent starts from the agent's turn before it.
                after.add(latest[chain] >= 0 ? latest[chain] : Math.max(0, latest[0]));
            }
            if (chain == 0) {
                after.addAll(finishedSubAgents.stream()
                        .filter(step -> !after.contains(step))
                        .toList());
                finishedSubAgents.clear();
            } else if (--remaining[chain] == 0 && chains.get(chain).isAwaited()) {
                finishedSubAgents.add(steps.size());
            }
            latest[chain] = steps.size();
            steps.add(step(next.row(), after, steps, selection, seen));
        }
        return steps;
    }

    /**
     * Makes one step. If the duration of an awaited reply was not recorded, the think time is unknown too, so the step
     * keeps the recorded gap between the sends.
     */
    private static ReplayItem.Step step(
            TraceRow row,
            List<Integer> after,
            List<ReplayItem.Step> earlier,
            TraceSelection selection,
            SeenBlocks seen) {
        List<TraceRow> awaited =
                after.stream().map(step -> earlier.get(step).row()).toList();
        boolean fromSend = awaited.stream().anyMatch(before -> before.replyNanos() < 0);
        long since = fromSend
                ? awaited.get(0).nanos()
                : awaited.stream()
                        .mapToLong(before -> before.nanos() + before.replyNanos())
                        .max()
                        .orElse(row.nanos());
        TraceRow.Blocks blocks = row.blocks();
        return new ReplayItem.Step(
                row,
                blocks.tokensOfFirst(seen.admit(blocks.ids())),
                blocks.tokensOfFirst(blocks.ids().length),
                List.copyOf(after),
                selection.replayed(selection.capped(row.nanos() - since)),
                fromSend);
    }
}
