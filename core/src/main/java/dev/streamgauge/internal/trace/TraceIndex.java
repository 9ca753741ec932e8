package dev.streamgauge.internal.trace;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one pass over a trace shows. It checks every row before anything is sent, and is made once however many runs a
 * sweep has. A session counts by its start, which is {@link AgentSession#NO_CLOCK} where sessions have no common clock.
 */
record TraceIndex(TraceReading reading, long firstNanos, long lastNanos, boolean isSorted, ArrivalCounts arrivals) {
    private static final Map<Object, SoftReference<TraceIndex>> KNOWN = new ConcurrentHashMap<>();

    static TraceIndex of(TraceFile file) throws IOException {
        Object version = file.version();
        TraceIndex survey =
                Optional.ofNullable(KNOWN.get(version)).map(SoftReference::get).orElse(null);
        if (survey == null) {
            survey = make(file.reading());
            KNOWN.put(version, new SoftReference<>(survey));
        }
        return survey;
    }

    boolean hasClock() {
        return firstNanos != AgentSession.NO_CLOCK;
    }

    private static TraceIndex make(TraceReading reading) throws IOException {
        ArrivalCounts arrivals = new ArrivalCounts();
        LongSummaryStatistics times = new LongSummaryStatistics();
        boolean isSorted = true;
        if (reading.sessions() != null) {
            try (AgentSession.Source sessions = reading.sessions().get()) {
                for (AgentSession session = sessions.next(); session != null; session = sessions.next()) {
                    times.accept(session.startNanos());
                    arrivals.add(Math.max(0, session.startNanos()));
                }
            }
        } else {
            try (TraceRowReader rows = requireNonNull(reading.rows()).get()) {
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
        return new TraceIndex(reading, times.getMin(), times.getMax(), isSorted, arrivals);
    }
}
