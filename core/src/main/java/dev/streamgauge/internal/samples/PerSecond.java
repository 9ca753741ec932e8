package dev.streamgauge.internal.samples;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Holds a count, such as of output tokens, for each second since a run's origin. It is immutable, and stores only the
 * range of seconds that have counts.
 */
public final class PerSecond {
    public static final PerSecond NONE = new PerSecond(0, new long[0]);

    private final int first;
    private final long[] counts;

    private PerSecond(int first, long[] counts) {
        this.first = first;
        this.counts = counts;
    }

    public static PerSecond from(int first, long... counts) {
        return new PerSecond(first, counts.clone());
    }

    public static int secondOf(long nanos) {
        return (int) (nanos / 1_000_000_000L);
    }

    static PerSecond merge(List<PerSecond> parts) {
        Counter sum = new Counter();
        parts.forEach(sum::addAll);
        return sum.counted();
    }

    public int first() {
        return first;
    }

    /** Returns the second that follows the last stored second. */
    public int end() {
        return first + counts.length;
    }

    public long get(int second) {
        return second < first || second >= end() ? 0 : counts[second - first];
    }

    /** Sums the counts from the second {@code from} up to but not including {@code to}. */
    public long sum(int from, int to) {
        return IntStream.range(Math.max(from, first), Math.min(to, end()))
                .mapToLong(this::get)
                .sum();
    }

    public long sum() {
        return sum(first, end());
    }

    /** Returns the counts from the given second to the end. */
    public LongStream since(int from) {
        return IntStream.range(from, end()).mapToLong(this::get);
    }

    PerSecond between(int from, int to) {
        return new PerSecond(
                from, IntStream.range(from, to).mapToLong(this::get).toArray());
    }

    /**
     * Builds a {@link PerSecond} from counts that are added in any order. Only one thread at a time may write to it.
     */
    static final class Counter {
        private long[] counts = new long[0];
        private int offset;
        private int first = Integer.MAX_VALUE;
        private int end;

        void add(int second, long count) {
            if (second < offset || second >= offset + counts.length) {
                growToInclude(second);
            }
            counts[second - offset] += count;
            first = Math.min(first, second);
            end = Math.max(end, second + 1);
        }

        /** Divides a count evenly among the seconds from one instant to another. */
        void spread(long fromNanos, long toNanos, long count) {
            int seconds = secondOf(toNanos) - secondOf(fromNanos) + 1;
            for (int i = 0; i < seconds; i++) {
                add(secondOf(fromNanos) + i, (i + 1) * count / seconds - i * count / seconds);
            }
        }

        void addAll(PerSecond more) {
            for (int second = more.first; second < more.end(); second++) {
                add(second, more.get(second));
            }
        }

        private void growToInclude(int second) {
            int from = Math.min(first, second);
            int length = Math.max(end, second + 1) - from;
            int newOffset = Math.max(0, from - length / 2);
            long[] grown = new long[2 * length + 8];
            if (end > 0) {
                System.arraycopy(counts, first - offset, grown, first - newOffset, end - first);
            }
            counts = grown;
            offset = newOffset;
        }

        PerSecond counted() {
            return end == 0 ? NONE : new PerSecond(first, Arrays.copyOfRange(counts, first - offset, end - offset));
        }
    }
}
