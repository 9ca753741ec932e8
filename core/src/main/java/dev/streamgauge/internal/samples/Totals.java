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
 * What is known of every request of a run that was too long to keep them all. Counts and means are exact, and other
 * statistics of a latency keep three digits.
 *
 * @param sent with {@code succeeded} and {@code failed}, requests by the second of their send or their end
 * @param peakConversations the most that one part had under way on one client; 0 if that is not known
 */
public record Totals(
        long inputTokens,
        long outputTokens,
        Map<FailureKind, Long> failures,
        Map<RequestLatency, Samples> latencies,
        PerSecond sent,
        PerSecond succeeded,
        PerSecond failed,
        int peakConversations) {

    static Totals of(List<RequestRow> rows) {
        long inputTokens = 0;
        long outputTokens = 0;
        Map<FailureKind, Long> failures = new LinkedHashMap<>();
        PerSecond.Counter sent = new PerSecond.Counter();
        PerSecond.Counter succeeded = new PerSecond.Counter();
        PerSecond.Counter failed = new PerSecond.Counter();
        for (RequestRow row : rows) {
            sent.add(PerSecond.secondOf(row.sentNanos), 1);
            (row.failure == null ? succeeded : failed).add(PerSecond.secondOf(row.endNanos), 1);
            if (row.failure == null) {
                inputTokens += row.inputTokens().orElse(0);
                outputTokens += row.outputTokens;
            } else {
                failures.merge(row.failure.kind(), 1L, Long::sum);
            }
        }
        return new Totals(
                inputTokens,
                outputTokens,
                failures,
                bySpan(span -> rounded(span, rows)),
                sent.counted(),
                succeeded.counted(),
                failed.counted(),
                rows.stream().mapToInt(row -> row.conversationsAtStart).max().orElse(0));
    }

    private static Samples rounded(RequestLatency span, List<RequestRow> rows) {
        Histogram histogram = new Histogram(3);
        double sumNanos = 0;
        for (RequestRow row : rows) {
            long nanos = span.nanosOf(row);
            if (nanos >= 0) {
                histogram.recordValue(nanos);
                sumNanos += (double) nanos;
            }
        }
        return Samples.counted(span.title, histogram, sumNanos);
    }

    static Totals merge(List<Totals> parts) {
        Map<FailureKind, Long> failures = new LinkedHashMap<>();
        parts.forEach(part -> part.failures.forEach((kind, count) -> failures.merge(kind, count, Long::sum)));
        return new Totals(
                parts.stream().mapToLong(Totals::inputTokens).sum(),
                parts.stream().mapToLong(Totals::outputTokens).sum(),
                failures,
                bySpan(span -> Samples.merge(
                        span.title,
                        parts.stream().map(part -> part.latency(span)).toList())),
                PerSecond.merge(parts.stream().map(Totals::sent).toList()),
                PerSecond.merge(parts.stream().map(Totals::succeeded).toList()),
                PerSecond.merge(parts.stream().map(Totals::failed).toList()),
                parts.stream().mapToInt(Totals::peakConversations).max().orElse(0));
    }

    private static Map<RequestLatency, Samples> bySpan(Function<RequestLatency, Samples> samples) {
        Map<RequestLatency, Samples> all = new EnumMap<>(RequestLatency.class);
        Stream.of(RequestLatency.values()).forEach(span -> all.put(span, samples.apply(span)));
        return all;
    }

    public Samples latency(RequestLatency span) {
        return requireNonNull(latencies.get(span));
    }
}
