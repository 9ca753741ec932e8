package dev.streamgauge.internal.trace;

/**
 * Says which of a trace's requests a replay sends, and how fast. Its times are on the trace's clock, counted from the
 * first request.
 *
 * @param busiestNanos the length of the busiest period to select; 0 for the whole window
 */
public record TraceSelection(double speed, long fromNanos, long toNanos, long busiestNanos, long maxGapNanos) {

    boolean hasWindow() {
        return fromNanos > 0 || toNanos < Long.MAX_VALUE || busiestNanos > 0;
    }

    /** Limits a recorded gap to the maximum, without applying the replay's speed. */
    long capped(long gapNanos) {
        return Math.max(0, Math.min(gapNanos, maxGapNanos));
    }

    long replayed(long nanos) {
        return (long) Math.min(Long.MAX_VALUE / 4.0, Math.rint(nanos / speed));
    }
}
