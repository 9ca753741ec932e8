package dev.streamgauge.internal.samples;

import java.time.Duration;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.PackedHistogram;
import org.jspecify.annotations.Nullable;

/** Inter-token gaps from 128 ns to a day, with their exact sum. One writer at a time. */
public final class GapHistogram {
    private static final long FINEST_NANOS = 128;
    private static final long MAX_NANOS = Duration.ofDays(1).toNanos();
    private static final int DIGITS = 4;

    private final Histogram histogram;
    private double sumNanos;

    private GapHistogram(int digits) {
        histogram = new Histogram(FINEST_NANOS, MAX_NANOS, digits);
    }

    /** To four significant digits, in some megabytes. */
    static GapHistogram fine() {
        return new GapHistogram(DIGITS);
    }

    /** To two, in some kilobytes. */
    static GapHistogram coarse() {
        return new GapHistogram(2);
    }

    /** For the overflow of one very long reply. */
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
