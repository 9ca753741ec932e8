package dev.streamgauge.internal.tune;

import java.util.Arrays;
import java.util.Map;

/**
 * A Gaussian process regression, with which {@link BayesianOptimizer} predicts the values of candidates that it has not measured. The
 * kernel averages an additive and a product Matérn 5/2 kernel. The additive kernel can be learned from a few observations, and the product
 * kernel models interactions between parameters.
 */
final class GaussianProcess {
    /** The length scales to choose from. A longer scale lets an observation inform more distant values of a parameter. */
    private static final double[] LENGTH_SCALES = {0.35, 0.7, 1.5, 4};

    private static final double DEFAULT_LENGTH_SCALE = 0.7;

    /** Length scales are chosen from at most this many observations, because the cost of a fit is cubic in their number. */
    private static final int MAX_OBSERVATIONS_TO_FIT = 60;

    private final ParameterSpace space;
    private final int[] observed;
    private final double[] lengthScales;
    private final double mean;
    private final double standardDeviation;
    private final double noiseVariance;
    private final double[] standardized;
    private double[][] cholesky = new double[0][];
    private double[] whitened = new double[0];

    /** The posterior distribution of one candidate's value. */
    record Prediction(double mean, double standardDeviation) {}

    /** {@code noiseDeviation} is the standard deviation of repeated measurements of one candidate. */
    GaussianProcess(ParameterSpace space, Map<Integer, Double> observations, double noiseDeviation) {
        this.space = space;
        this.observed =
                observations.keySet().stream().mapToInt(Integer::intValue).toArray();
        double[] values =
                observations.values().stream().mapToDouble(Double::doubleValue).toArray();
        double average = Arrays.stream(values).average().orElse(0);
        double deviation = Math.max(
                3 * noiseDeviation,
                Math.sqrt(Arrays.stream(values)
                        .map(value -> Math.pow(value - average, 2))
                        .average()
                        .orElse(0)));
        this.mean = average;
        this.standardDeviation = deviation;
        this.noiseVariance = Math.pow(noiseDeviation / deviation, 2) + 1e-4;
        this.standardized = Arrays.stream(values)
                .map(value -> (value - average) / deviation)
                .toArray();
        this.lengthScales = new double[space.axes()];
        Arrays.fill(lengthScales, DEFAULT_LENGTH_SCALE);
        for (int axis = 0; axis < lengthScales.length && observed.length > lengthScales.length; axis++) {
            chooseLengthScale(axis);
        }
        fit(observed.length);
    }

    /** Chooses the length scale with the highest posterior probability, under a log-normal prior around the default. */
    private void chooseLengthScale(int axis) {
        double best = Double.NEGATIVE_INFINITY;
        double chosen = lengthScales[axis];
        for (double scale : LENGTH_SCALES) {
            lengthScales[axis] = scale;
            double logPosterior = fit(Math.min(observed.length, MAX_OBSERVATIONS_TO_FIT))
                    - Math.pow(Math.log(scale / DEFAULT_LENGTH_SCALE), 2) / 2;
            if (logPosterior > best) {
                best = logPosterior;
                chosen = scale;
            }
        }
        lengthScales[axis] = chosen;
    }

    /** Computes the Cholesky factor of the first {@code count} observations' covariance, and returns their log marginal likelihood. */
    private double fit(int count) {
        cholesky = new double[count][];
        double logLikelihood = 0;
        for (int i = 0; i < count; i++) {
            double[] row = Arrays.copyOf(solveLower(kernel(observed[i], i)), i + 1);
            row[i] = Math.sqrt(Math.max(1e-9, 1 + noiseVariance - dot(row, row)));
            cholesky[i] = row;
            logLikelihood -= Math.log(row[i]);
        }
        whitened = solveLower(Arrays.copyOf(standardized, count));
        return logLikelihood - dot(whitened, whitened) / 2;
    }

    Prediction predict(int candidate) {
        double[] weights = solveLower(kernel(candidate, observed.length));
        return new Prediction(
                mean + standardDeviation * dot(weights, whitened),
                standardDeviation * Math.sqrt(Math.max(0, 1 - dot(weights, weights))));
    }

    /** Returns the covariance of the candidate with each of the first {@code count} observations. */
    private double[] kernel(int candidate, int count) {
        double[] covariances = new double[count];
        for (int i = 0; i < count; i++) {
            double sum = 0;
            double product = 1;
            for (int axis = 0; axis < lengthScales.length; axis++) {
                // The Matérn 5/2 kernel allows sharper bends than the squared exponential kernel does.
                double r = Math.sqrt(5) * space.distance(candidate, observed[i], axis) / lengthScales[axis];
                double matern = (1 + r + r * r / 3) * Math.exp(-r);
                sum += matern;
                product *= matern;
            }
            covariances[i] = ((lengthScales.length == 0 ? 1 : sum / lengthScales.length) + product) / 2;
        }
        return covariances;
    }

    /** Solves {@code cholesky * x = values} for x by forward substitution. */
    private double[] solveLower(double[] values) {
        double[] solution = new double[values.length];
        for (int i = 0; i < values.length; i++) {
            solution[i] = (values[i] - dot(cholesky[i], solution)) / cholesky[i][i];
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
