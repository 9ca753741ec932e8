package dev.streamgauge.internal.steadystate;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Detects that a server's queue kept growing during a run. It tests the wait for the first token, which stays level on
 * a healthy server however long the prompts are. The number of requests in flight would not do, because it rises at
 * first on any server.
 */
public final class Overload {
    private static final int GROUPS = 6;
    private static final int RISES = 4;
    private static final int MIN_GROUP_SIZE = 5;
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

    /**
     * Describes the queue's growth. It returns empty if the queue did not grow, or if the due times cover less than the
     * given duration.
     */
    public static Optional<String> growthIn(List<RequestRow> rows, long minDurationNanos) {
        List<RequestRow> paced = rows.stream()
                .filter(row -> row.isSuccessful() && row.isArrival() && row.dueNanos != RequestRow.ABSENT)
                .sorted(Comparator.comparingLong(row -> row.dueNanos))
                .toList();
        int size = paced.size();
        if (size < GROUPS * MIN_GROUP_SIZE || paced.get(size - 1).dueNanos - paced.get(0).dueNanos < minDurationNanos) {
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
        // A queue that levels off is long, but does not show overload.
        boolean grows = IntStream.range(base, last)
                        .allMatch(i -> waits[i + 1] - waits[i] > MIN_GROWTH * (dues[i + 1] - dues[i]))
                && waits[last] - waits[last - 1] > meanRise / 3
                && waits[last] >= Math.max(MIN_WAIT_NANOS, 2 * waits[0]);
        if (!grows) {
            return Optional.empty();
        }
        return Optional.of("its queue only grew, and the wait for a first token rose from "
                + Text.time(Math.round(waits[0])) + " at " + Text.clock(Math.round(dues[0])) + " to "
                + Text.time(Math.round(waits[last])) + " at " + Text.clock(Math.round(dues[last])));
    }
}
