package dev.streamgauge.internal.compare;

import dev.streamgauge.result.Metric;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.commons.statistics.descriptive.Variance;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * Computes the mean, variance and 95% interval behind a public {@code Estimate}, over {@code count} samples that are
 * forks, iterations or questions. The interval is by Student's t. It also works out how many forks would tell two means
 * apart.
 */
public record Mean(Metric metric, double mean, double variance, int count, Basis basis) {
    private static final int MAX_CACHED_COUNT = 1000;
    private static final Map<Integer, Double> CRITICAL_T = new ConcurrentHashMap<>();

    public enum Basis {
        FORKS,
        ITERATIONS,
        QUESTIONS
    }

    public static Optional<Mean> of(Metric metric, List<double[]> iterationsByFork) {
        List<double[]> forks =
                iterationsByFork.stream().filter(fork -> fork.length > 0).toList();
        if (forks.isEmpty()) {
            return Optional.empty();
        }
        double[] samples = forks.size() == 1
                ? forks.get(0)
                : forks.stream().mapToDouble(Mean::average).toArray();

        Basis basis = forks.size() == 1 ? Basis.ITERATIONS : Basis.FORKS;
        return Optional.of(new Mean(
                metric,
                average(samples),
                samples.length == 1 ? Double.NaN : Variance.of(samples).getAsDouble(),
                samples.length,
                basis));
    }

    /**
     * Returns the mean of one server's runs, in which each counts by its weight. A run's variance is taken to fall in proportion to its
     * weight, so equal weights give what {@link #of} gives.
     */
    static Mean weighted(Metric metric, double[] figures, double[] weights) {
        double total = Arrays.stream(weights).sum();
        double mean = IntStream.range(0, figures.length)
                        .mapToDouble(i -> weights[i] * figures[i])
                        .sum()
                / total;
        double squares = IntStream.range(0, figures.length)
                .mapToDouble(i -> weights[i] * (figures[i] - mean) * (figures[i] - mean))
                .sum();
        return new Mean(
                metric,
                mean,
                squares / (figures.length - 1) * figures.length / total,
                figures.length,
                Basis.ITERATIONS);
    }

    /** Asking the same questions again makes the score no more exact, so repeats do not narrow the interval. */
    Mean overQuestions(double standardError, int questions) {
        return new Mean(metric, mean, standardError * standardError * questions, questions, Basis.QUESTIONS);
    }

    /** Returns the interval around another figure. It is widened if need be to that of a figure with this standard error. */
    Mean centredOn(double figure, double minStandardError) {
        double minError = minStandardError * criticalTOfCount(MAX_CACHED_COUNT) / criticalTOfCount(count);
        return new Mean(metric, figure, Math.max(variance, minError * minError * count), count, basis);
    }

    /** Inverting the distribution is slow, and a report asks for the same few counts many times. */
    private static double criticalTOfCount(int count) {
        return count > MAX_CACHED_COUNT
                ? criticalT(count - 1)
                : CRITICAL_T.computeIfAbsent(count, key -> criticalT(count - 1));
    }

    static double criticalT(double degreesOfFreedom) {
        return TDistribution.of(degreesOfFreedom).inverseCumulativeProbability(0.975);
    }

    private static double average(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    /** Half the width of the 95% interval, by Student's t; empty for a single sample. */
    public OptionalDouble error() {
        return count < 2
                ? OptionalDouble.empty()
                : OptionalDouble.of(criticalTOfCount(count) * Math.sqrt(variance / count));
    }

    /** Returns half the width of the interval that has this confidence, such as 0.999; empty for a single sample. */
    public OptionalDouble errorAt(double confidence) {
        return count < 2
                ? OptionalDouble.empty()
                : OptionalDouble.of(TDistribution.of(count - 1.0).inverseCumulativeProbability((1 + confidence) / 2)
                        * Math.sqrt(variance / count));
    }

    /** Returns how many forks a side would bring the error of the difference under {@code wanted}, if the variances stayed as they are. */
    public static OptionalInt forksToTellApart(Mean a, Mean b, double wanted) {
        return IntStream.rangeClosed(Math.min(a.count, b.count) + 1, MAX_CACHED_COUNT)
                .filter(forks -> criticalT(2.0 * forks - 2) * Math.sqrt((a.variance + b.variance) / forks) < wanted)
                .findFirst();
    }
}
