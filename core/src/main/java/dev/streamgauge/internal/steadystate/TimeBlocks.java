package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * A stretch of a run, cut into blocks of whole seconds. Neighbouring requests wait in the same queue, so a test on them
 * would find trends in noise; tests are made on the means of blocks.
 */
record TimeBlocks(Window window, int firstSecond, int secondsEach, int count) {
    private static final int MAXIMUM = 48;
    private static final int MIN_REQUESTS_EACH = 5;

    /** A block is at least half as long as a usual request. What is left over at the end is in none. */
    static TimeBlocks of(Window window, int firstSecond, int endSecond, long usualNanos) {
        double seconds = endSecond - firstSecond;
        TimeRange stretch = new TimeRange(nanos(firstSecond), nanos(endSecond));
        long requests = window.rows().stream().filter(stretch::holds).count();
        double filled = MIN_REQUESTS_EACH * seconds / Math.max(1, requests);
        int each = (int) Math.ceil(Math.max(seconds / MAXIMUM, Math.max(filled, usualNanos / 2e9)));
        return new TimeBlocks(window, firstSecond, each, (int) seconds / each);
    }

    static long nanos(int seconds) {
        return seconds * 1_000_000_000L;
    }

    TimeBlocks without(int first) {
        return new TimeBlocks(window, startOf(first), secondsEach, count - first);
    }

    int startOf(int block) {
        return firstSecond + block * secondsEach;
    }

    /** The mean logarithm for the successful requests that began in each block; NaN where there is none. */
    double[] logMeans(ToLongFunction<RequestRow> value) {
        double[] sums = new double[count];
        int[] requests = new int[count];
        for (RequestRow row : window.rows()) {
            int block = Math.floorDiv(PerSecond.secondOf(row.beganNanos()) - firstSecond, secondsEach);
            long own = block >= 0 && block < count && row.isSuccessful() ? value.applyAsLong(row) : 0;
            if (own > 0) {
                sums[block] += Math.log((double) own);
                requests[block]++;
            }
        }
        Arrays.setAll(sums, block -> sums[block] / requests[block]);
        return sums;
    }

    /** The logarithm of each block's output tokens a second, which is not finite where there were none. */
    double[] logThroughputs() {
        return IntStream.range(0, count)
                .mapToDouble(block ->
                        Math.log(window.outputTokens().sum(startOf(block), startOf(block + 1)) / (double) secondsEach))
                .toArray();
    }
}
