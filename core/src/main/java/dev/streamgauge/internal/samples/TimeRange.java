package dev.streamgauge.internal.samples;

import dev.streamgauge.internal.Text;

/** Marks a period of a run, such as its steady state or a stage of its load, in nanoseconds from the run's origin. */
public record TimeRange(long fromNanos, long toNanos) {
    /**
     * Whether the request began in this range. The end is included, because the last request of a stage is due exactly
     * then.
     */
    public boolean contains(RequestRow row) {
        return row.beganNanos() > fromNanos && row.beganNanos() <= toNanos;
    }

    /** How much of the time between two instants falls in this range, from 0 to 1. */
    public double shareOf(long startNanos, long endNanos) {
        long end = Math.max(endNanos, startNanos + 1);
        return Math.max(0, Math.min(end, toNanos) - Math.max(startNanos, fromNanos)) / (double) (end - startNanos);
    }

    @Override
    public String toString() {
        return "from " + Text.clock(fromNanos) + " to " + Text.clock(toNanos);
    }
}
