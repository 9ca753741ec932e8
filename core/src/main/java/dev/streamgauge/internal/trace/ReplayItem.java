package dev.streamgauge.internal.trace;

import java.util.List;

/**
 * Describes one arrival in a trace replay, which is either a single request or a whole session. {@link ReplayItems}
 * reads these items from a trace.
 *
 * @param dueNanos from the start of the replay; -1 for a session of a trace with no common clock, which starts when the
 *     concurrency cap allows
 * @param scope the namespace of its block ids, since equal ids mean equal tokens only within one; 0 is the whole trace
 * @param steps in the order in which they were recorded. Every step but the first waits for an earlier step
 */
public record ReplayItem(boolean isSession, long dueNanos, long scope, List<Step> steps) {

    /**
     * Describes one request of the item.
     *
     * @param reusableTokens the tokens in its leading blocks that an earlier request also had
     * @param blockTokens the tokens in all its blocks, counting each block as full
     * @param after the earlier steps whose replies it waits for, starting with the previous step of its own chain
     * @param waitNanos the wait from the end of the last awaited reply, or from the send of the first awaited step if
     *     {@code waitsFromSend}
     */
    public record Step(
            TraceRow row,
            int reusableTokens,
            int blockTokens,
            List<Integer> after,
            long waitNanos,
            boolean waitsFromSend) {}
}
