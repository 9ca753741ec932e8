package dev.streamgauge.internal.trace;

/**
 * Which of a trace's requests to send, and how fast. Times are the trace's own, from its first request.
 *
 * @param busiestNanos 0 for the whole window
 */
public record TraceSelection(double speed, long fromNanos, long toNanos, long busiestNanos, long maxGapNanos) {

    boolean hasWindow() {
        return fromNanos > 0 || toNanos < Long.MAX_VALUE || busiestNanos > 0;
    }

    /** A recorded gap, capped but still at the trace's own speed. */
    long capped(long gapNanos) {
        return Math.max(0, Math.min(gapNanos, maxGapNanos));
    }

    long replayed(long nanos) {
        return (long) Math.min(Long.MAX_VALUE / 4.0, Math.rint(nanos / speed));
    }
}
