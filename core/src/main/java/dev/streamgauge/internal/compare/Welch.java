package dev.streamgauge.internal.compare;

import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.TDistribution;

/** Welch's test of {@code b - a}. Each side needs two samples. */
public record Welch(double difference, double standardError, double degreesOfFreedom) {
    private static final int MAX_FORKS = 1000;

    public static Welch of(Mean a, Mean b) {
        double fromA = a.variance() / a.count();
        double fromB = b.variance() / b.count();
        double spread = fromA * fromA / (a.count() - 1) + fromB * fromB / (b.count() - 1);
        double variance = fromA + fromB;
        return new Welch(b.mean() - a.mean(), Math.sqrt(variance), spread == 0 ? 1 : variance * variance / spread);
    }

    /** Half the width of the 95% interval. */
    public double error() {
        return Mean.criticalT(degreesOfFreedom) * standardError;
    }

    public double pValue() {
        return difference == 0
                ? 1
                : 2 * TDistribution.of(degreesOfFreedom).survivalProbability(Math.abs(difference) / standardError);
    }

    /** How many forks a side would bring the error under {@code wanted}, if the spread stayed as it is. */
    public static OptionalInt forksFor(Mean a, Mean b, double wanted) {
        double variance = a.variance() + b.variance();
        return IntStream.rangeClosed(Math.min(a.count(), b.count()) + 1, MAX_FORKS)
                .filter(forks -> Mean.criticalT(2.0 * forks - 2) * Math.sqrt(variance / forks) < wanted)
                .findFirst();
    }
}
