package dev.streamgauge.internal.samples;

import dev.streamgauge.internal.Text;

/** A part of a run's time, such as its steady state or a stage of its load. */
public record TimeRange(long fromNanos, long toNanos) {
    /** The last request of a stage is due at its very end. */
    public boolean holds(RequestRow row) {
        return row.beganNanos() > fromNanos && row.beganNanos() <= toNanos;
    }

    /** How much of the time between two instants falls in it, from 0 to 1. */
    public double shareOf(long startNanos, long endNanos) {
        long end = Math.max(endNanos, startNanos + 1);
        return Math.max(0, Math.min(end, toNanos) - Math.max(startNanos, fromNanos)) / (double) (end - startNanos);
    }

    @Override
    public String toString() {
        return "from " + Text.clock(fromNanos) + " to " + Text.clock(toNanos);
    }
}
