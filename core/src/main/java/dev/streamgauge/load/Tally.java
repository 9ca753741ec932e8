package dev.streamgauge.load;

import dev.streamgauge.result.internal.RequestRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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
