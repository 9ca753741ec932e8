package dev.streamgauge.internal.samples;

import java.time.Duration;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.PackedHistogram;
import org.jspecify.annotations.Nullable;

/**
 * Records the gaps between token events, from 128 ns to a day, with their exact sum. It is the source of a run's
 * inter-token latency (ITL). Only one thread at a time may write to it.
 */
public final class GapHistogram {
    private static final long FINEST_NANOS = 128;
    private static final long MAX_NANOS = Duration.ofDays(1).toNanos();
    private static final int DIGITS = 4;

    private final Histogram histogram;
    private double sumNanos;

    private GapHistogram(int digits) {
        histogram = new Histogram(FINEST_NANOS, MAX_NANOS, digits);
    }

    /** Makes a histogram that keeps four significant digits, and takes a few megabytes. */
    static GapHistogram fine() {
        return new GapHistogram(DIGITS);
    }

    /** Makes a histogram that keeps two significant digits, and takes a few kilobytes. */
    static GapHistogram coarse() {
        return new GapHistogram(2);
    }

    /** Makes a compact histogram for the gaps of one reply that has too many to list. */
    static PackedHistogram sparse() {
        return new PackedHistogram(FINEST_NANOS, MAX_NANOS, DIGITS);
    }

    static long clamp(long nanos) {
        return Math.min(nanos, MAX_NANOS);
    }

    void add(long[] gaps, int count, long zeros, @Nullable Histogram more, long totalNanos) {
        for (int i = 0; i < count; i++) {
            histogram.recordValue(clamp(gaps[i]));
        }
        histogram.recordValueWithCount(0, zeros);
        if (more != null) {
            histogram.add(more);
        }
        sumNanos += (double) totalNanos;
    }

    Samples toSamples() {
        return Samples.counted("ITL", histogram, sumNanos);
    }
}
