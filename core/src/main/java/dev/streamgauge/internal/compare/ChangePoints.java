package dev.streamgauge.internal.compare;

import dev.streamgauge.internal.Copies;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.statistics.descriptive.Variance;
import org.apache.commons.statistics.distribution.TDistribution;

/** Finds where a figure moved to another level and stayed there. It splits a series at the step with the largest t statistic, and then each part. */
public final class ChangePoints {
    /** One odd night is not a shift. */
    private static final int MIN_NIGHTS = 2;

    private static final double MIN_CHANGE = 0.05;
    private static final double SIGNIFICANCE_LEVEL = 0.001;
    private static final int WINDOW_NIGHTS = 12;

    private ChangePoints() {}

    /** The places at which a new level starts, in order. */
    public static List<Integer> in(double[] values) {
        // A figure that moved and came back has no one clear step, so short windows are looked at too.
        SortedSet<Integer> found = new TreeSet<>(within(values, 0, values.length));
        for (int from = 0; from + WINDOW_NIGHTS / 2 < values.length; from += WINDOW_NIGHTS / 4) {
            int to = Math.min(values.length, from + WINDOW_NIGHTS);
            if (found.subSet(from, to).isEmpty()) {
                found.addAll(within(values, from, to));
            }
        }
        return lasting(values, new ArrayList<>(found));
    }

    /** Drops each change whose two levels, taken over all their nights, are not far apart after all. */
    private static List<Integer> lasting(double[] values, List<Integer> starts) {
        for (int i = 0; i < starts.size(); i++) {
            int from = i == 0 ? 0 : starts.get(i - 1);
            int to = i + 1 == starts.size() ? values.length : starts.get(i + 1);
            if (!isFar(mean(values, from, starts.get(i)), mean(values, starts.get(i), to))) {
                starts.remove(i--);
            }
        }
        return starts;
    }

    private static boolean isFar(double before, double after) {
        return Math.abs(after - before) >= MIN_CHANGE * Math.abs(before) && after != before;
    }

    private static List<Integer> within(double[] values, int from, int to) {
        int best = -1;
        double largestT = 0;
        for (int at = from + MIN_NIGHTS; at <= to - MIN_NIGHTS; at++) {
            double before = mean(values, from, at);
            double after = mean(values, at, to);
            double variance = (sumOfSquares(values, from, at) + sumOfSquares(values, at, to)) / (to - from - 2);
            double tStatistic = Math.abs(after - before) / Math.sqrt(variance * (1.0 / (at - from) + 1.0 / (to - at)));
            if (tStatistic > largestT) {
                best = at;
                largestT = tStatistic;
            }
        }
        boolean isShift = best > 0
                && 2 * TDistribution.of(to - from - 2.0).survivalProbability(largestT) < SIGNIFICANCE_LEVEL
                && isFar(mean(values, from, best), mean(values, best, to));
        return isShift ? Copies.joined(within(values, from, best), List.of(best), within(values, best, to)) : List.of();
    }

    public static double mean(double[] values, int from, int to) {
        return Arrays.stream(values, from, to).average().orElseThrow();
    }

    private static double sumOfSquares(double[] values, int from, int to) {
        return Variance.ofRange(values, from, to).getAsDouble() * (to - from - 1);
    }
}
