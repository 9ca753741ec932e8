package dev.streamgauge.bench;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Metric;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * A mean with its 95% confidence interval. Immutable.
 *
 * <p>Iterations on one server are not independent, so the samples are the means of forks. With one fork they are its
 * iterations, and the interval says nothing of the next server; with one run there is no interval. An accuracy is the
 * exception: its samples are its questions.
 */
public final class Estimate {
    private final Metric metric;
    private final double mean;
    private final double variance;
    private final int count;
    private final Basis basis;

    enum Basis {
        FORKS,
        ITERATIONS,
        QUESTIONS
    }

    private Estimate(Metric metric, double mean, double variance, int count, Basis basis) {
        this.metric = metric;
        this.mean = mean;
        this.variance = variance;
        this.count = count;
        this.basis = basis;
    }

    static Optional<Estimate> of(Metric metric, List<double[]> iterationsByFork) {
        List<double[]> forks =
                iterationsByFork.stream().filter(fork -> fork.length > 0).toList();
        if (forks.isEmpty()) {
            return Optional.empty();
        }
        double[] samples = forks.size() == 1
                ? forks.get(0)
                : forks.stream().mapToDouble(Estimate::mean).toArray();
        double mean = mean(samples);
        double squares = Arrays.stream(samples)
                .map(sample -> (sample - mean) * (sample - mean))
                .sum();
        return Optional.of(new Estimate(
                metric,
                mean,
                squares / (samples.length - 1),
                samples.length,
                forks.size() == 1 ? Basis.ITERATIONS : Basis.FORKS));
    }

    /** Asking the same questions again makes the score no more exact, so repeats do not narrow the interval. */
    Estimate overQuestions(double standardError, int questions) {
        return new Estimate(metric, mean, standardError * standardError * questions, questions, Basis.QUESTIONS);
    }

    /** In the metric's unit. */
    public double mean() {
        return mean;
    }

    /** Half the width of the interval, by Student's t; empty for a single run. */
    public OptionalDouble error() {
        return count < 2
                ? OptionalDouble.empty()
                : OptionalDouble.of(criticalT(count - 1) * Math.sqrt(variance / count));
    }

    /** How many forks it rests on, or iterations if there was one fork, or questions for an accuracy. */
    public int count() {
        return count;
    }

    /** Whether the samples are one fork's iterations, so that the interval says nothing of the next server. */
    public boolean isWithinOneServer() {
        return basis == Basis.ITERATIONS;
    }

    boolean isOverForks() {
        return basis == Basis.FORKS;
    }

    double variance() {
        return variance;
    }

    static double criticalT(double degreesOfFreedom) {
        return TDistribution.of(degreesOfFreedom).inverseCumulativeProbability(0.975);
    }

    private static double mean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    @Override
    public String toString() {
        return Text.figure(mean) + (count < 2 ? "" : " +/- " + Text.figure(error().orElseThrow(), mean)) + " "
                + metric.unit() + (isWithinOneServer() && count > 1 ? " (within one server)" : "");
    }
}
