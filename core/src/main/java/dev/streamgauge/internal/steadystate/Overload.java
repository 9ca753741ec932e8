package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds a queue that only grows. It goes by the wait for the first token, which is level on a healthy server however long
 * the prompts are; the number in flight rises at first on any.
 */
public final class Overload {
    private static final int GROUPS = 6;
    private static final int RISES = 4;
    private static final int MIN_IN_A_GROUP = 5;
    private static final double MIN_WAIT_NANOS = 1e9;

    /** Seconds of wait gained each second, which is also the share by which the load exceeds what is served. */
    private static final double MIN_GROWTH = 0.02;

    private Overload() {}

    public static Optional<Finding> in(List<RequestRow> rows) {
        return growthIn(rows, 0)
                .map(growth -> Finding.warning(
                        Finding.Kind.OVERLOADED,
                        "The server was overloaded: " + growth
                                + ". These latencies depend on how long the run lasted; lower the rate."));
    }

    /** Describes the growth, if the requests came due over at least so long. */
    public static Optional<String> growthIn(List<RequestRow> rows, long leastNanos) {
        List<RequestRow> paced = rows.stream()
                .filter(row -> row.isSuccessful() && row.isArrival() && row.dueNanos != RequestRow.ABSENT)
                .sorted(Comparator.comparingLong(row -> row.dueNanos))
                .toList();
        int size = paced.size();
        if (size < GROUPS * MIN_IN_A_GROUP || paced.get(size - 1).dueNanos - paced.get(0).dueNanos < leastNanos) {
            return Optional.empty();
        }
        double[] dues = new double[GROUPS];
        double[] waits = new double[GROUPS];
        for (int i = 0; i < GROUPS; i++) {
            List<RequestRow> group = paced.subList(size * i / GROUPS, size * (i + 1) / GROUPS);
            dues[i] = (double) group.get(group.size() / 2).dueNanos;
            waits[i] = Trend.median(
                    group.stream().mapToDouble(RequestRow::waitNanos).toArray());
        }
        int last = GROUPS - 1;
        int base = last - RISES;
        double meanRise = (waits[last] - waits[base]) / RISES;
        // A queue that levels off is only long.
        boolean grows = IntStream.range(base, last)
                        .allMatch(i -> waits[i + 1] - waits[i] > MIN_GROWTH * (dues[i + 1] - dues[i]))
                && waits[last] - waits[last - 1] > meanRise / 3
                && waits[last] >= Math.max(MIN_WAIT_NANOS, 2 * waits[0]);
        return Optional.of("its queue only grew, and the wait for a first token rose from "
                        + Text.time(Math.round(waits[0])) + " at " + Text.clock(Math.round(dues[0])) + " to "
                        + Text.time(Math.round(waits[last])) + " at " + Text.clock(Math.round(dues[last])))
                .filter(growth -> grows);
    }
}
