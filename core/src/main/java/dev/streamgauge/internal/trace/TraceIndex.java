package dev.streamgauge.internal.trace;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Scans a trace once, and holds what it finds: the format, the time range, whether the rows are sorted, and the arrival
 * counts. The scan checks every row before anything is sent, and its result is cached for all runs of a sweep. A
 * session counts by its start, which is {@link AgentSession#NO_CLOCK} where sessions have no common clock.
 */
record TraceIndex(TraceFormat format, long firstNanos, long lastNanos, boolean isSorted, ArrivalCounts arrivals) {
    private static final Map<Object, SoftReference<TraceIndex>> CACHE = new ConcurrentHashMap<>();

    static TraceIndex of(TraceFile file) throws IOException {
        Object version = file.version();
        TraceIndex index =
                Optional.ofNullable(CACHE.get(version)).map(SoftReference::get).orElse(null);
        if (index == null) {
            index = scan(file.format());
            CACHE.put(version, new SoftReference<>(index));
        }
        return index;
    }

    boolean hasClock() {
        return firstNanos != AgentSession.NO_CLOCK;
    }

    private static TraceIndex scan(TraceFormat format) throws IOException {
        ArrivalCounts arrivals = new ArrivalCounts();
        LongSummaryStatistics times = new LongSummaryStatistics();
        boolean isSorted = true;
        if (format.sessions() != null) {
            try (AgentSession.Source sessions = format.sessions().get()) {
                for (AgentSession session = sessions.next(); session != null; session = sessions.next()) {
                    times.accept(session.startNanos());
                    arrivals.add(Math.max(0, session.startNanos()));
                }
            }
        } else {
            try (TraceRowReader rows = requireNonNull(format.rows()).get()) {
                for (TraceRow row = rows.next(); row != null; row = rows.next()) {
                    isSorted &= row.nanos() >= times.getMax();
                    times.accept(row.nanos());
                    arrivals.add(row.nanos());
                }
            }
        }
        if (times.getCount() == 0) {
            throw new IOException("it has no requests");
        }
        return new TraceIndex(format, times.getMin(), times.getMax(), isSorted, arrivals);
    }
}
