package dev.streamgauge.internal.steadystate;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Classifies a series of block means as flat, drifting or stepping, for {@link SteadyStateAnalysis}. It also finds how
 * many of the first blocks are a cold start. The values are logarithms, so that a difference is a ratio.
 *
 * @param from the level at the start, or before a step
 * @param to the level at the end, or after a step
 * @param stepAt the first block after a step
 */
record Trend(Shape shape, double from, double to, int stepAt) {
    static final int MIN_BLOCKS = 10;

    private static final double MIN_DRIFT = Math.log(1.05);
    private static final double MIN_STEP = Math.log(1.10);
    private static final int MIN_BLOCKS_PER_SIDE = 3;

    /** By chance, about one flat series in three hundred is this many standard errors from no trend. */
    private static final double DRIFT_ERRORS = 3;

    /** The Mann-Kendall rank test must show the trend too, so that the trend does not rest on a few blocks. */
    private static final double RANK_ERRORS = 2.5;

    /** A step needs more standard errors than a drift, because every block is tried as its position. */
    private static final double STEP_ERRORS = 6;

    /** A step must fit the series clearly better than a line does. */
    private static final double MAX_STEP_RESIDUAL_RATIO = 0.7;

    /**
     * The autocorrelation is capped, because the residuals of a smooth curve are correlated too and would hide its
     * trend.
     */
    private static final double MAX_CORRELATION = 0.65;

    enum Shape {
        FLAT,
        DRIFT,
        STEP
    }

    /** Blocks that have no value are NaN. */
    static Trend of(double[] blocks) {
        int[] positions = IntStream.range(0, blocks.length)
                .filter(i -> Double.isFinite(blocks[i]))
                .toArray();
        double[] values = IntStream.of(positions).mapToDouble(i -> blocks[i]).toArray();
        int count = values.length;
        if (count < MIN_BLOCKS) {
            return new Trend(Shape.FLAT, 0, 0, 0);
        }
        double slope = medianSlope(positions, values);
        double[] intercepts = IntStream.range(0, count)
                .mapToDouble(i -> values[i] - slope * positions[i])
                .toArray();
        double[] lineResiduals = aroundMedian(intercepts).toArray();
        int split = IntStream.rangeClosed(MIN_BLOCKS_PER_SIDE, count - MIN_BLOCKS_PER_SIDE)
                .boxed()
                .min(Comparator.comparingDouble(at -> meanAbsolute(stepResiduals(values, at))))
                .orElseThrow();
        double[] stepResiduals = stepResiduals(values, split);
        double before = median(Arrays.copyOfRange(values, 0, split));
        double after = median(Arrays.copyOfRange(values, split, count));
        double stepError = standardDeviation(stepResiduals)
                * Math.sqrt(varianceInflation(stepResiduals) * (1.0 / split + 1.0 / (count - split)));
        if (meanAbsolute(stepResiduals) < MAX_STEP_RESIDUAL_RATIO * meanAbsolute(lineResiduals)
                && Math.abs(after - before) >= Math.max(MIN_STEP, STEP_ERRORS * stepError)) {
            return new Trend(Shape.STEP, before, after, positions[split]);
        }
        double start = median(intercepts) - slope / 2;
        double change = slope * blocks.length;
        double slopeError = standardDeviation(lineResiduals)
                * Math.sqrt(varianceInflation(lineResiduals) * 12 / (count - 2))
                / blocks.length;
        boolean drifts = Math.abs(change) >= MIN_DRIFT
                && Math.abs(slope) >= DRIFT_ERRORS * slopeError
                && Math.abs(mannKendall(values)) >= RANK_ERRORS;
        return new Trend(drifts ? Shape.DRIFT : Shape.FLAT, start, start + change, 0);
    }

    /** Returns the Theil-Sen slope, which a few outlying blocks do not move. */
    private static double medianSlope(int[] positions, double[] values) {
        DoubleStream.Builder slopes = DoubleStream.builder();
        for (int later = 1; later < values.length; later++) {
            for (int earlier = 0; earlier < later; earlier++) {
                slopes.add((values[later] - values[earlier]) / (positions[later] - positions[earlier]));
            }
        }
        return median(slopes.build().toArray());
    }

    /** How many standard errors the rising pairs outnumber the falling ones by, if the values were independent. */
    private static double mannKendall(double[] values) {
        double score = 0;
        for (int later = 1; later < values.length; later++) {
            for (int earlier = 0; earlier < later; earlier++) {
                score += Math.signum(values[later] - values[earlier]);
            }
        }
        double count = values.length;
        return score / Math.sqrt(count * (count - 1) * (2 * count + 5) / 18);
    }

    /** How much the variance of a mean grows because neighbouring blocks are alike. */
    private static double varianceInflation(double[] residuals) {
        double products = IntStream.range(1, residuals.length)
                .mapToDouble(i -> residuals[i] * residuals[i - 1])
                .sum();
        double squares = DoubleStream.of(residuals).map(each -> each * each).sum();
        // Residuals show less correlation than the noise has, since the fit has taken up a part of it.
        double correlation = squares == 0 ? 0 : products / squares + 4.0 / residuals.length;
        double bounded = Math.max(0, Math.min(MAX_CORRELATION, correlation));
        return (1 + bounded) / (1 - bounded);
    }

    private static double[] stepResiduals(double[] values, int at) {
        return DoubleStream.concat(
                        aroundMedian(Arrays.copyOfRange(values, 0, at)),
                        aroundMedian(Arrays.copyOfRange(values, at, values.length)))
                .toArray();
    }

    private static DoubleStream aroundMedian(double[] values) {
        double median = median(values);
        return DoubleStream.of(values).map(value -> value - median);
    }

    private static double meanAbsolute(double[] residuals) {
        return DoubleStream.of(residuals).map(Math::abs).average().orElse(0);
    }

    /** Estimates the standard deviation from the mean absolute residual, assuming normal noise. */
    private static double standardDeviation(double[] residuals) {
        return Math.sqrt(Math.PI / 2) * meanAbsolute(residuals);
    }

    /** How many blocks at the start are clearly above the second half of a series, as in a cold start. */
    static int coldStartBlocks(double[] blocks) {
        double[] late = Arrays.stream(blocks, blocks.length / 2, blocks.length)
                .filter(Double::isFinite)
                .toArray();
        if (late.length < 2) {
            return 0;
        }
        double limit = median(late)
                + Math.max(MIN_DRIFT, 2 * standardDeviation(aroundMedian(late).toArray()));
        int cold = 0;
        int high = 0;
        int known = 0;
        for (int i = 0; i < blocks.length / 2; i++) {
            known += Double.isNaN(blocks[i]) ? 0 : 1;
            if (blocks[i] > limit && ++high > 0.6 * known) {
                cold = i + 1;
            }
        }
        return cold;
    }

    static double median(double[] values) {
        double[] sorted = DoubleStream.of(values).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
