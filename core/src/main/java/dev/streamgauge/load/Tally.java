package dev.streamgauge.load;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.result.internal.RequestRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What one loop has measured. Only that loop writes it; tallies are merged after the drain. */
final class Tally {
    private final List<RequestRow> rows = new ArrayList<>();
    private final GapHistogram gaps = new GapHistogram();
    private long[] tokensPerSecond = new long[64];
    private int seconds;

    GapHistogram gaps() {
        return gaps;
    }

    List<RequestRow> rows() {
        return rows;
    }

    void addTokens(int second, long tokens) {
        if (second >= tokensPerSecond.length) {
            tokensPerSecond = Arrays.copyOf(tokensPerSecond, second * 2);
        }
        tokensPerSecond[second] += tokens;
        seconds = Math.max(seconds, second + 1);
    }

    /** Replaces an estimate of one token an event, in the row and in the timeline. The row must have kept its gaps. */
    void recount(RequestRow row, int tokens) {
        long[] gapNanos = requireNonNull(row.gapNanos);
        long nanos = row.tokenEvents == 0 ? row.endNanos : row.firstTokenNanos;
        long events = row.outputTokens;
        for (int i = 0; i < events; i++) {
            addTokens(
                    (int) TimeUnit.NANOSECONDS.toSeconds(nanos),
                    (i + 1L) * tokens / events - (long) i * tokens / events - 1);
            nanos += i < gapNanos.length ? gapNanos[i] : 0;
        }
        row.outputTokens = tokens;
    }

    List<Long> tokensPerSecond() {
        return Arrays.stream(tokensPerSecond, 0, seconds).boxed().toList();
    }

    void add(Tally other) {
        rows.addAll(other.rows);
        gaps.add(other.gaps);
        for (int second = 0; second < other.seconds; second++) {
            addTokens(second, other.tokensPerSecond[second]);
        }
    }
}
