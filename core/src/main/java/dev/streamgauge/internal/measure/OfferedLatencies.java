package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.RowSampling;
import dev.streamgauge.internal.steadystate.Backlog;
import dev.streamgauge.result.Latency;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Lists one latency of every request that a run offered, as a user would have felt it. A request is timed from when it was due, and
 * one that failed or never answered takes for ever. Percentile objectives are judged on these.
 */
public final class OfferedLatencies {
    /** A server starts a run empty, so the requests of so many request lifetimes at the start meet less load than the rest. */
    private static final int RAMP_UP_LIFETIMES = 2;

    private OfferedLatencies() {}

    /**
     * Returns milliseconds, in the order in which the requests began. The ramp-up is left out if half of the run remains, and at
     * least {@code minCount} requests. The latency must not be ITL, of which a request has many.
     */
    public static double[] of(MeasuredRun run, Latency latency, long minCount) {
        if (latency.equals(Latency.CONVERSATION)) {
            TurnFigures turns = run.turnFigures();
            DoubleStream failed = turns.timedConversations()
                    .filter(each -> !each.stream().allMatch(RequestRow::isSuccessful))
                    .mapToDouble(each -> Double.POSITIVE_INFINITY);
            return DoubleStream.concat(turns.timedConversationNanos().mapToDouble(nanos -> nanos / 1e6), failed)
                    .toArray();
        }
        List<RequestRow> rows = inOrder(run);
        if (!rows.isEmpty()
                && run.plan().hasConstantLoad()
                && run.slice().filter(Slice::isTimeSpan).isEmpty()) {
            long rampUpEnd = rows.get(0).beganNanos() + RAMP_UP_LIFETIMES * Backlog.lifetimeNanos(rows, 50);
            List<RequestRow> later =
                    rows.stream().filter(row -> row.beganNanos() >= rampUpEnd).toList();
            if (later.size() >= Math.max(minCount, rows.size() / 2)) {
                rows = later;
            }
        }
        return rows.stream()
                .mapToDouble(row -> millisOf(row, latency))
                .filter(millis -> !Double.isNaN(millis))
                .toArray();
    }

    /** Returns the requests in the order in which they began. Of a long run it returns a sample in which failures have their true share. */
    static List<RequestRow> inOrder(MeasuredRun run) {
        RowSampling uniform = run.window().rowSampling().uniform();
        return run.window().rows().stream()
                .filter(uniform::keeps)
                .sorted(Comparator.comparingLong(RequestRow::beganNanos))
                .toList();
    }

    /** Returns NaN for a reply that cannot have this latency, as one of a single token has no TPOT. */
    static double millisOf(RequestRow row, Latency latency) {
        boolean isOfFirstToken = latency.equals(Latency.TTFT) || latency.equals(Latency.TTFT_FROM_DUE);
        if (row.isLeftOutOfLatencies) {
            return Double.NaN;
        }
        // A user who gave up later had still seen the first token.
        if (!row.isSuccessful() && !(row.isCancelled() && isOfFirstToken && row.tokenEvents > 0)) {
            return Double.POSITIVE_INFINITY;
        }
        if (latency.equals(Latency.TPOT)) {
            return row.tpotOrUpperBound().map(tpot -> tpot.toNanos() / 1e6).orElse(Double.NaN);
        }
        if (isOfFirstToken) {
            return row.waitNanos() / 1e6;
        }
        if (latency.equals(Latency.TIME_TO_FIRST_ANSWER)) {
            return row.firstAnswerNanos == RequestRow.ABSENT
                    ? Double.POSITIVE_INFINITY
                    : (row.firstAnswerNanos - row.beganNanos()) / 1e6;
        }
        return (row.sentNanos + row.e2elNanos() - row.beganNanos()) / 1e6;
    }
}
