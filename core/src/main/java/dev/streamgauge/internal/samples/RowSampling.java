package dev.streamgauge.internal.samples;

import java.util.List;

/**
 * Which rows a long run keeps: one in so many of those that succeeded, and one in so many of those that failed, so that
 * rare failures are all kept. Both are powers of two, and the choice follows from a request's place in the workload. So a
 * conversation is kept whole, and a thinner choice is a part of any other.
 */
public record RowSampling(int successes, int failures) {
    public static final RowSampling NONE = new RowSampling(1, 1);

    /** How many requests a row that is kept stands for. */
    public int weightOf(RequestRow row) {
        return row.isSuccessful() ? successes : failures;
    }

    public boolean keeps(RequestRow row) {
        // Indexes are mixed, because replicas and adapters take requests in turn.
        long mixed = (row.index + 31L * row.part.hashCode()) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return ((mixed >>> 33) & (weightOf(row) - 1)) == 0;
    }

    /** The same for all rows, as is needed to see conversations whole. */
    public RowSampling even() {
        int most = Math.max(successes, failures);
        return new RowSampling(most, most);
    }

    RowSampling with(RowSampling other) {
        return new RowSampling(Math.max(successes, other.successes), Math.max(failures, other.failures));
    }

    /** The least thinning that leaves about this many rows of each outcome at most. */
    RowSampling leaving(int most, List<RequestRow> rows) {
        long succeeded = rows.stream().filter(RequestRow::isSuccessful).count();
        return new RowSampling(halved(successes, succeeded, most), halved(failures, rows.size() - succeeded, most));
    }

    private static int halved(int every, long rows, int most) {
        return rows <= most ? every : halved(2 * every, rows / 2, most);
    }
}
