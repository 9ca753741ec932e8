package dev.streamgauge.internal.trace;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Counts a trace's requests by arrival time, to describe its traffic and to find its busiest period. Bins start one
 * millisecond wide and double as needed, so memory does not grow with the number of rows.
 */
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

    /** Returns the counts by the start time of their bins. */
    public NavigableMap<Long, Long> byTime() {
        NavigableMap<Long, Long> counts = new TreeMap<>();
        bins.forEach((bin, count) -> counts.put(bin * widthNanos, count[0]));
        return counts;
    }

    /**
     * Returns the start of the period of this length, between two times, that has the most requests. The earliest
     * period wins a tie.
     */
    long busiest(long lengthNanos, long from, long to) {
        List<Map.Entry<Long, Long>> within =
                List.copyOf(byTime().subMap(from - from % widthNanos, to).entrySet());
        long best = from;
        long maxCount = 0;
        long count = 0;
        int end = 0;
        for (Map.Entry<Long, Long> first : within) {
            for (; end < within.size() && within.get(end).getKey() - first.getKey() < lengthNanos; end++) {
                count += within.get(end).getValue();
            }
            if (count > maxCount) {
                best = first.getKey();
                maxCount = count;
            }
            count -= first.getValue();
        }
        return Math.max(from, best);
    }
}
