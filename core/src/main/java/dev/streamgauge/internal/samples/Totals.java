package dev.streamgauge.internal.samples;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.result.FailureKind;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * Summarises all requests of a run that was too long to keep a row for each. Counts and means are exact, and the other
 * statistics of a latency keep three digits.
 *
 * @param sent how many requests were sent in each second; {@code succeeded}, {@code failed} and {@code cancelled} count those that ended
 * @param peakConversations the most conversations that one part had active on one client; 0 if that is not known
 */
public record Totals(
        long inputTokens,
        long outputTokens,
        Map<FailureKind, Long> failures,
        Map<RequestLatency, Samples> latencies,
        PerSecond sent,
        PerSecond succeeded,
        PerSecond failed,
        PerSecond cancelled,
        int peakConversations) {

    static Totals of(List<RequestRow> rows) {
        long inputTokens = 0;
        long outputTokens = 0;
        Map<FailureKind, Long> failures = new LinkedHashMap<>();
        PerSecond.Counter sent = new PerSecond.Counter();
        PerSecond.Counter succeeded = new PerSecond.Counter();
        PerSecond.Counter failed = new PerSecond.Counter();
        PerSecond.Counter cancelled = new PerSecond.Counter();
        for (RequestRow row : rows) {
            sent.add(PerSecond.secondOf(row.sentNanos), 1);
            int second = PerSecond.secondOf(row.endNanos);
            if (row.failure == null) {
                succeeded.add(second, 1);
                inputTokens += row.inputTokens().orElse(0);
                outputTokens += row.outputTokens;
            } else if (row.isCancelled()) {
                cancelled.add(second, 1);
            } else {
                failed.add(second, 1);
                failures.merge(row.failure.kind(), 1L, Long::sum);
            }
        }
        return new Totals(
                inputTokens,
                outputTokens,
                failures,
                byLatency(latency -> rounded(latency, rows)),
                sent.counted(),
                succeeded.counted(),
                failed.counted(),
                cancelled.counted(),
                rows.stream().mapToInt(row -> row.conversationsAtStart).max().orElse(0));
    }

    private static Samples rounded(RequestLatency latency, List<RequestRow> rows) {
        Histogram histogram = new Histogram(3);
        double sumNanos = 0;
        for (RequestRow row : rows) {
            long nanos = latency.nanosOf(row);
            if (nanos >= 0) {
                histogram.recordValue(nanos);
                sumNanos += (double) nanos;
            }
        }
        return Samples.counted(latency.title, histogram, sumNanos);
    }

    static Totals merge(List<Totals> parts) {
        Map<FailureKind, Long> failures = new LinkedHashMap<>();
        parts.forEach(part -> part.failures.forEach((kind, count) -> failures.merge(kind, count, Long::sum)));
        return new Totals(
                parts.stream().mapToLong(Totals::inputTokens).sum(),
                parts.stream().mapToLong(Totals::outputTokens).sum(),
                failures,
                byLatency(latency -> Samples.merge(
                        latency.title,
                        parts.stream().map(part -> part.latency(latency)).toList())),
                PerSecond.merge(parts.stream().map(Totals::sent).toList()),
                PerSecond.merge(parts.stream().map(Totals::succeeded).toList()),
                PerSecond.merge(parts.stream().map(Totals::failed).toList()),
                PerSecond.merge(parts.stream().map(Totals::cancelled).toList()),
                parts.stream().mapToInt(Totals::peakConversations).max().orElse(0));
    }

    private static Map<RequestLatency, Samples> byLatency(Function<RequestLatency, Samples> samples) {
        Map<RequestLatency, Samples> all = new EnumMap<>(RequestLatency.class);
        Stream.of(RequestLatency.values()).forEach(latency -> all.put(latency, samples.apply(latency)));
        return all;
    }

    public Samples latency(RequestLatency latency) {
        return requireNonNull(latencies.get(latency));
    }
}
