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
 * iterations, and the interval says nothing of the next server; with one run there is no interval.
 */
public final class Estimate {
    private final Metric metric;
    private final double[] samples;
    private final boolean withinOneServer;

    private Estimate(Metric metric, double[] samples, boolean withinOneServer) {
        this.metric = metric;
        this.samples = samples;
        this.withinOneServer = withinOneServer;
    }

    static Optional<Estimate> of(Metric metric, List<double[]> iterationsByFork) {
        List<double[]> forks =
                iterationsByFork.stream().filter(fork -> fork.length > 0).toList();
        if (forks.size() == 1) {
            return Optional.of(new Estimate(metric, forks.get(0), true));
        }
        return forks.isEmpty()
                ? Optional.empty()
                : Optional.of(new Estimate(
                        metric, forks.stream().mapToDouble(Estimate::mean).toArray(), false));
    }

    public double mean() {
        return mean(samples);
    }

    /** Half the width of the interval, by Student's t; empty for a single run. */
    public OptionalDouble error() {
        return count() < 2
                ? OptionalDouble.empty()
                : OptionalDouble.of(criticalT(count() - 1) * Math.sqrt(variance() / count()));
    }

    /** How many forks it rests on, or iterations if there was one fork. */
    public int count() {
        return samples.length;
    }

    public boolean isWithinOneServer() {
        return withinOneServer;
    }

    double variance() {
        double mean = mean();
        return Arrays.stream(samples)
                        .map(sample -> (sample - mean) * (sample - mean))
                        .sum()
                / (count() - 1);
    }

    static double criticalT(double degreesOfFreedom) {
        return TDistribution.of(degreesOfFreedom).inverseCumulativeProbability(0.975);
    }

    private static double mean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    @Override
    public String toString() {
        return Text.decimals(mean(), 2) + (count() < 2 ? "" : " +/- " + Text.decimals(error().orElseThrow(), 2)) + " "
                + metric.unit() + (withinOneServer && count() > 1 ? " (within one server)" : "");
    }
}
