package dev.streamgauge.internal.tune;

import java.util.Arrays;
import java.util.Map;

/**
 * Guesses the figure of a setting that has not been measured, and how far off it may be, as a Gaussian process. Half of its
 * belief is that variables act one by one, which a few measurements can teach, and half that they interact.
 */
final class GaussianProcess {
    /** How far along a variable a measurement still says much. */
    private static final double[] REACHES = {0.35, 0.7, 1.5, 4};

    private static final int MAX_TO_FIT = 60;

    private final ParameterSpace space;
    private final int[] known;
    private final double[] reach;
    private final double mean;
    private final double spread;
    private final double noise;
    private final double[] standard;
    private double[][] factor = new double[0][];
    private double[] whitened = new double[0];

    record Guess(double value, double doubt) {}

    /** {@code error} is how far apart two measurements of one setting tend to be. */
    GaussianProcess(ParameterSpace space, Map<Integer, Double> figures, double error) {
        this.space = space;
        this.known = figures.keySet().stream().mapToInt(Integer::intValue).toArray();
        double[] values =
                figures.values().stream().mapToDouble(Double::doubleValue).toArray();
        double average = Arrays.stream(values).average().orElse(0);
        double deviation = Math.max(
                3 * error,
                Math.sqrt(Arrays.stream(values)
                        .map(value -> Math.pow(value - average, 2))
                        .average()
                        .orElse(0)));
        this.mean = average;
        this.spread = deviation;
        this.noise = Math.pow(error / deviation, 2) + 1e-4;
        this.standard = Arrays.stream(values)
                .map(value -> (value - average) / deviation)
                .toArray();
        this.reach = new double[space.axes()];
        Arrays.fill(reach, REACHES[1]);
        for (int axis = 0; axis < reach.length && known.length > reach.length; axis++) {
            chooseReach(axis);
        }
        fit(known.length);
    }

    /** The one that explains the measurements best, with a lean towards the usual. */
    private void chooseReach(int axis) {
        double best = Double.NEGATIVE_INFINITY;
        double chosen = reach[axis];
        for (double candidate : REACHES) {
            reach[axis] = candidate;
            double likelihood =
                    fit(Math.min(known.length, MAX_TO_FIT)) - Math.pow(Math.log(candidate / REACHES[1]), 2) / 2;
            chosen = likelihood > best ? candidate : chosen;
            best = Math.max(best, likelihood);
        }
        reach[axis] = chosen;
    }

    /** Factors the likeness of the first so many measurements, and returns the logarithm of how likely they are. */
    private double fit(int count) {
        factor = new double[count][];
        double likelihood = 0;
        for (int i = 0; i < count; i++) {
            double[] row = Arrays.copyOf(solved(likenesses(known[i], i)), i + 1);
            row[i] = Math.sqrt(Math.max(1e-9, 1 + noise - dot(row, row)));
            factor[i] = row;
            likelihood -= Math.log(row[i]);
        }
        whitened = solved(Arrays.copyOf(standard, count));
        return likelihood - dot(whitened, whitened) / 2;
    }

    Guess at(int setting) {
        double[] weights = solved(likenesses(setting, known.length));
        return new Guess(
                mean + spread * dot(weights, whitened), spread * Math.sqrt(Math.max(0, 1 - dot(weights, weights))));
    }

    private double[] likenesses(int setting, int count) {
        double[] all = new double[count];
        for (int i = 0; i < count; i++) {
            double sum = 0;
            double product = 1;
            for (int axis = 0; axis < reach.length; axis++) {
                // This is Matern's curve, which allows a sharper bend than a bell does.
                double gap = Math.sqrt(5) * space.distance(setting, known[i], axis) / reach[axis];
                double likeness = (1 + gap + gap * gap / 3) * Math.exp(-gap);
                sum += likeness;
                product *= likeness;
            }
            all[i] = ((reach.length == 0 ? 1 : sum / reach.length) + product) / 2;
        }
        return all;
    }

    private double[] solved(double[] values) {
        double[] solution = new double[values.length];
        for (int i = 0; i < values.length; i++) {
            solution[i] = (values[i] - dot(factor[i], solution)) / factor[i][i];
        }
        return solution;
    }

    private static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < Math.min(a.length, b.length); i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }
}
