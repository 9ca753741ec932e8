package dev.streamgauge.internal.trace;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How many requests came when, in bins that start at a millisecond and widen so that memory does not grow with rows. */
public final class ArrivalCounts {
    private static final int MAX_BINS = 1 << 17;

    private Map<Long, long[]> bins = new HashMap<>();
    private long widthNanos = 1_000_000;

    public void add(long nanos) {
        bins.computeIfAbsent(nanos / widthNanos, bin -> new long[1])[0]++;
        while (bins.size() > MAX_BINS) {
            Map<Long, long[]> wider = new HashMap<>();
            bins.forEach((bin, count) -> wider.computeIfAbsent(bin / 2, half -> new long[1])[0] += count[0]);
            bins = wider;
            widthNanos *= 2;
        }
    }

    /** By the time at which each bin starts. */
    public NavigableMap<Long, Long> byTime() {
        NavigableMap<Long, Long> counts = new TreeMap<>();
        bins.forEach((bin, count) -> counts.put(bin * widthNanos, count[0]));
        return counts;
    }

    /** The start of the earliest stretch of this length that has the most requests, between two times. */
    long busiest(long lengthNanos, long from, long to) {
        List<Map.Entry<Long, Long>> within =
                List.copyOf(byTime().subMap(from - from % widthNanos, to).entrySet());
        long best = from;
        long most = 0;
        long count = 0;
        int end = 0;
        for (Map.Entry<Long, Long> first : within) {
            for (; end < within.size() && within.get(end).getKey() - first.getKey() < lengthNanos; end++) {
                count += within.get(end).getValue();
            }
            best = count > most ? first.getKey() : best;
            most = Math.max(most, count);
            count -= first.getValue();
        }
        return Math.max(from, best);
    }
}
