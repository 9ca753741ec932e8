package dev.streamgauge.internal.steadystate;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * What a series of block means does over a run. The values are logarithms, so that a difference is a ratio.
 *
 * @param from the level at the start, or before a step
 * @param to the level at the end, or after a step
 * @param stepAt the first block after a step
 */
record Trend(Shape shape, double from, double to, int stepAt) {
    static final int MIN_BLOCKS = 10;

    private static final double MIN_DRIFT = Math.log(1.05);
    private static final double MIN_STEP = Math.log(1.10);
    private static final int MIN_BESIDE_A_STEP = 3;

    /** By chance, about one flat series in three hundred is this many standard errors from no trend. */
    private static final double DRIFT_ERRORS = 3;

    /** The order of the blocks must show the trend too, so that it does not rest on a few of them. */
    private static final double RANK_ERRORS = 2.5;

    /** Every block is tried as the place of a step, so chance has more tries. */
    private static final double STEP_ERRORS = 6;

    /** A step must leave clearly less unexplained than a line does. */
    private static final double STEP_ADVANTAGE = 0.7;

    /** A smooth curve's residuals follow one another closely too, and must not hide it. */
    private static final double MAX_CORRELATION = 0.65;

    enum Shape {
        FLAT,
        DRIFT,
        STEP
    }

    /** Blocks that have no value are NaN. */
    static Trend of(double[] blocks) {
        int[] places = IntStream.range(0, blocks.length)
                .filter(i -> Double.isFinite(blocks[i]))
                .toArray();
        double[] values = IntStream.of(places).mapToDouble(i -> blocks[i]).toArray();
        int count = values.length;
        if (count < MIN_BLOCKS) {
            return new Trend(Shape.FLAT, 0, 0, 0);
        }
        double slope = medianSlope(places, values);
        double[] level = IntStream.range(0, count)
                .mapToDouble(i -> values[i] - slope * places[i])
                .toArray();
        double[] offLine = aroundMedian(level).toArray();
        int split = IntStream.rangeClosed(MIN_BESIDE_A_STEP, count - MIN_BESIDE_A_STEP)
                .boxed()
                .min(Comparator.comparingDouble(at -> size(offStep(values, at))))
                .orElseThrow();
        double[] offStep = offStep(values, split);
        double before = median(Arrays.copyOfRange(values, 0, split));
        double after = median(Arrays.copyOfRange(values, split, count));
        double stepError = spread(offStep) * Math.sqrt(inflation(offStep) * (1.0 / split + 1.0 / (count - split)));
        if (size(offStep) < STEP_ADVANTAGE * size(offLine)
                && Math.abs(after - before) >= Math.max(MIN_STEP, STEP_ERRORS * stepError)) {
            return new Trend(Shape.STEP, before, after, places[split]);
        }
        double start = median(level) - slope / 2;
        double change = slope * blocks.length;
        double slopeError = spread(offLine) * Math.sqrt(inflation(offLine) * 12 / (count - 2)) / blocks.length;
        boolean drifts = Math.abs(change) >= MIN_DRIFT
                && Math.abs(slope) >= DRIFT_ERRORS * slopeError
                && Math.abs(mannKendall(values)) >= RANK_ERRORS;
        return new Trend(drifts ? Shape.DRIFT : Shape.FLAT, start, start + change, 0);
    }

    /** Theil and Sen's, which a few wild blocks do not move. */
    private static double medianSlope(int[] places, double[] values) {
        DoubleStream.Builder slopes = DoubleStream.builder();
        for (int later = 1; later < values.length; later++) {
            for (int earlier = 0; earlier < later; earlier++) {
                slopes.add((values[later] - values[earlier]) / (places[later] - places[earlier]));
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
    private static double inflation(double[] residuals) {
        double products = IntStream.range(1, residuals.length)
                .mapToDouble(i -> residuals[i] * residuals[i - 1])
                .sum();
        double squares = DoubleStream.of(residuals).map(each -> each * each).sum();
        // Residuals show less correlation than the noise has, since the fit has taken up a part of it.
        double correlation = squares == 0 ? 0 : products / squares + 4.0 / residuals.length;
        double bounded = Math.max(0, Math.min(MAX_CORRELATION, correlation));
        return (1 + bounded) / (1 - bounded);
    }

    private static double[] offStep(double[] values, int at) {
        return DoubleStream.concat(
                        aroundMedian(Arrays.copyOfRange(values, 0, at)),
                        aroundMedian(Arrays.copyOfRange(values, at, values.length)))
                .toArray();
    }

    private static DoubleStream aroundMedian(double[] values) {
        double median = median(values);
        return DoubleStream.of(values).map(value -> value - median);
    }

    private static double size(double[] residuals) {
        return DoubleStream.of(residuals).map(Math::abs).average().orElse(0);
    }

    /** The standard deviation of normal noise with this mean deviation. */
    private static double spread(double[] residuals) {
        return Math.sqrt(Math.PI / 2) * size(residuals);
    }

    /** How many blocks at the start are clearly above the second half of a series, as in a cold start. */
    static int highAtFirst(double[] blocks) {
        double[] late = Arrays.stream(blocks, blocks.length / 2, blocks.length)
                .filter(Double::isFinite)
                .toArray();
        if (late.length < 2) {
            return 0;
        }
        double limit =
                median(late) + Math.max(MIN_DRIFT, 2 * spread(aroundMedian(late).toArray()));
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
