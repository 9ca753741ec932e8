package dev.streamgauge.internal.samples;

import java.util.List;

/**
 * Chooses the rows that a long run keeps: one in {@code successes} of the successful requests and one in
 * {@code failures} of the failed ones, so that rare failures are all kept. Both are powers of two, and the choice
 * depends on a request's index in the workload. A conversation is therefore kept whole, and a sparser sample is a
 * subset of a denser one.
 */
public record RowSampling(int successes, int failures) {
    public static final RowSampling NONE = new RowSampling(1, 1);

    /** How many requests a row that is kept stands for. */
    public int weightOf(RequestRow row) {
        return row.isSuccessful() ? successes : failures;
    }

    public boolean keeps(RequestRow row) {
        // The index is hashed, because replicas and adapters take requests in turn.
        long mixed = (row.index + 31L * row.part.hashCode()) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return ((mixed >>> 33) & (weightOf(row) - 1)) == 0;
    }

    /**
     * Returns a sampling with the same interval for successes and failures, which is needed to see whole conversations.
     */
    public RowSampling uniform() {
        int interval = Math.max(successes, failures);
        return new RowSampling(interval, interval);
    }

    RowSampling with(RowSampling other) {
        return new RowSampling(Math.max(successes, other.successes), Math.max(failures, other.failures));
    }

    /** Returns the densest sampling that keeps at most about {@code maxRows} rows of each outcome. */
    RowSampling limitedTo(int maxRows, List<RequestRow> rows) {
        long succeeded = rows.stream().filter(RequestRow::isSuccessful).count();
        return new RowSampling(
                widenedInterval(successes, succeeded, maxRows),
                widenedInterval(failures, rows.size() - succeeded, maxRows));
    }

    private static int widenedInterval(int interval, long rows, int maxRows) {
        return rows <= maxRows ? interval : widenedInterval(2 * interval, rows / 2, maxRows);
    }
}
