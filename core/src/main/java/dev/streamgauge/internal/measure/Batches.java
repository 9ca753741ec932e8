package dev.streamgauge.internal.measure;

import java.util.Arrays;
import org.apache.commons.statistics.descriptive.Variance;

/**
 * Estimates the standard error of a mean or a ratio, and the design effect of a share, by the method of batch means.
 * Slow requests come in clusters, so neighbouring requests are not independent, but the means of a few long batches
 * nearly are.
 */
public final class Batches {
    public static final int COUNT = 20;

    private Batches() {}

    /** Returns the sum of each batch of consecutive values. With fewer values than batches, each value is a batch. */
    static double[] sums(double[] values) {
        double[] sums = new double[Math.min(COUNT, values.length)];
        for (int i = 0; i < values.length; i++) {
            sums[(int) ((long) i * sums.length / values.length)] += values[i];
        }
        return sums;
    }

    /** Returns the standard error of the sum of the amounts over the sum of the bases, as a share of that ratio. */
    static double relativeErrorOfRatio(double[] amounts, double[] bases) {
        double[] tops = sums(amounts);
        double[] bottoms = sums(bases);
        double total = Arrays.stream(tops).sum();
        double ratio = total / Arrays.stream(bottoms).sum();
        double[] residuals = new double[tops.length];
        Arrays.setAll(residuals, i -> tops[i] - ratio * bottoms[i]);
        return Math.sqrt(Variance.of(residuals).getAsDouble() * residuals.length) / total;
    }

    static double relativeErrorOfMean(double[] values) {
        double[] ones = new double[values.length];
        Arrays.fill(ones, 1);
        return relativeErrorOfRatio(values, ones);
    }

    /** Returns how many of these values say as much about the share over the threshold as one independent value would. It is at least 1. */
    public static double designEffect(double[] values, double threshold) {
        double[] isOver =
                Arrays.stream(values).map(value -> value > threshold ? 1 : 0).toArray();
        double share = Arrays.stream(isOver).average().orElse(0);
        if (share == 0 || share == 1 || values.length <= COUNT) {
            return 1;
        }
        double standardError = relativeErrorOfMean(isOver) * share;
        return Math.max(1, standardError * standardError * values.length / (share * (1 - share)));
    }
}
