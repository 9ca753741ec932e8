package dev.streamgauge.internal.trace;

import java.util.List;

/**
 * What a replay starts as one: a request by itself, or a session.
 *
 * @param dueNanos from the start of the replay; -1 for a session of a trace with no common clock, which starts when there is room for it
 * @param scope blocks are the same only within one scope; 0 is the whole trace
 * @param steps in the order in which they were recorded. Only the first waits for no other
 */
public record ReplayItem(boolean isSession, long dueNanos, long scope, List<Step> steps) {

    /**
     * One request.
     *
     * @param reusableTokens of its leading blocks that an earlier request had
     * @param blockTokens of all its blocks, taken as whole
     * @param after the earlier steps whose replies it waits for, the one before it in its own thread first
     * @param waitNanos from the end of the last of those, or from the first one's send if {@code waitsFromSend}
     */
    public record Step(
            TraceRow row,
            int reusableTokens,
            int blockTokens,
            List<Integer> after,
            long waitNanos,
            boolean waitsFromSend) {}
}
