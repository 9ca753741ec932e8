package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Window;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Divides a period of a run into blocks of whole seconds, and computes the series that {@link Trend} tests. For each
 * block it gives the mean of the logarithms of a value such as a latency, or the logarithm of the output throughput.
 * Neighbouring requests wait in the same queue, so a test on single requests would find trends in noise.
 */
record TimeBlocks(Window window, int firstSecond, int secondsEach, int count) {
    private static final int MAX_BLOCKS = 48;
    private static final int MIN_REQUESTS_EACH = 5;

    /** A block is at least half as long as the median request. Any seconds left over at the end belong to no block. */
    static TimeBlocks of(Window window, int firstSecond, int endSecond, long medianNanos) {
        double seconds = endSecond - firstSecond;
        TimeRange range = new TimeRange(nanos(firstSecond), nanos(endSecond));
        long requests = window.rows().stream().filter(range::contains).count();
        double secondsToFill = MIN_REQUESTS_EACH * seconds / Math.max(1, requests);
        int each = (int) Math.ceil(Math.max(seconds / MAX_BLOCKS, Math.max(secondsToFill, medianNanos / 2e9)));
        return new TimeBlocks(window, firstSecond, each, (int) seconds / each);
    }

    static long nanos(int seconds) {
        return seconds * 1_000_000_000L;
    }

    TimeBlocks skip(int blocks) {
        return new TimeBlocks(window, startOf(blocks), secondsEach, count - blocks);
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
