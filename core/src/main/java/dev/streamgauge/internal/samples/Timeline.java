package dev.streamgauge.internal.samples;

import dev.streamgauge.result.TimelineSecond;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Computes a run's timeline, which gives the requests, concurrency and output tokens of each second, from a
 * {@link Window}.
 */
public final class Timeline {
    private Timeline() {}

    private record Second(int second, int sent, int successful, int failed, int peakConcurrency, long outputTokens)
            implements TimelineSecond {}

    public static List<TimelineSecond> of(Window window) {
        Totals totals = window.totals();
        return totals == null
                ? of(window.rows(), window.rowSampling(), window.outputTokens(), second -> Integer.MAX_VALUE)
                : of(totals, window.outputTokens());
    }

    /**
     * Computes the timeline of a slice of a run. A peak that is scaled up from sampled rows is capped at the
     * concurrency of the whole run.
     */
    public static List<TimelineSecond> within(List<TimelineSecond> whole, Window slice) {
        return slice.totals() != null
                ? of(slice)
                : of(
                        slice.rows(),
                        slice.rowSampling(),
                        slice.outputTokens(),
                        second -> second < whole.size() ? whole.get(second).peakConcurrency() : 0);
    }

    /** Computes the timeline from totals, which show the number in flight only at the boundaries between seconds. */
    private static List<TimelineSecond> of(Totals totals, PerSecond outputTokens) {
        List<TimelineSecond> timeline = new ArrayList<>();
        long inFlight = 0;
        int end = Math.max(
                totals.succeeded().end(),
                Math.max(totals.failed().end(), totals.cancelled().end()));
        for (int second = 0; second < end; second++) {
            int sent = (int) totals.sent().get(second);
            int successful = (int) totals.succeeded().get(second);
            int failed = (int) totals.failed().get(second);
            long before = inFlight;
            inFlight += sent - successful - failed - totals.cancelled().get(second);
            int peak = (int) Math.max(Math.min(1, sent), Math.max(before, inFlight));
            timeline.add(new Second(second, sent, successful, failed, peak, outputTokens.get(second)));
        }
        return List.copyOf(timeline);
    }

    private static List<TimelineSecond> of(
            List<RequestRow> rows, RowSampling sampling, PerSecond outputTokens, IntUnaryOperator maxInFlight) {
        long[] sends = rows.stream().mapToLong(row -> row.sentNanos).sorted().toArray();
        long[] ends = rows.stream().mapToLong(Timeline::endOf).sorted().toArray();
        int seconds =
                Math.max(outputTokens.end(), ends.length == 0 ? 0 : PerSecond.secondOf(ends[ends.length - 1]) + 1);
        int[] successful = new int[seconds];
        int[] failed = new int[seconds];
        rows.stream()
                .filter(row -> !row.isCancelled())
                .forEach(row -> (row.isSuccessful() ? successful : failed)[PerSecond.secondOf(endOf(row))] +=
                        sampling.weightOf(row));

        List<TimelineSecond> timeline = new ArrayList<>(seconds);
        int sent = 0;
        int ended = 0;
        for (int second = 0; second < seconds; second++) {
            int sentBefore = sent;
            ended = countUpTo(ends, ended, second * 1_000_000_000L);
            int peak = sent - ended;
            while (sent < sends.length && PerSecond.secondOf(sends[sent]) == second) {
                // A request that ends just as another starts does not overlap it.
                ended = countUpTo(ends, ended, sends[sent++]);
                peak = Math.max(peak, sent - ended);
            }
            int weight = sampling.successes();
            timeline.add(new Second(
                    second,
                    weight * (sent - sentBefore),
                    successful[second],
                    failed[second],
                    weight == 1 ? peak : Math.min(weight * peak, maxInFlight.applyAsInt(second)),
                    outputTokens.get(second)));
        }
        return List.copyOf(timeline);
    }

    private static int countUpTo(long[] sorted, int from, long limit) {
        int count = from;
        while (count < sorted.length && sorted[count] <= limit) {
            count++;
        }
        return count;
    }

    private static long endOf(RequestRow row) {
        return Math.max(row.endNanos, row.sentNanos + 1);
    }
}
