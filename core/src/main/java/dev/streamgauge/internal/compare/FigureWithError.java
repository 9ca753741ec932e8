package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.measure.Batches;
import dev.streamgauge.internal.measure.WithinRunError;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Computes and holds a point's figure with the best standard error that its runs give. The error comes from the spread
 * of forks or iterations, from the requests within one or two runs, or from an accuracy's questions. Objectives and
 * gates are decided on it.
 *
 * @param runs how many forks or runs the figure is the mean of, or how many questions for an accuracy
 */
public record FigureWithError(double value, double standardError, double degreesOfFreedom, int runs, Basis basis) {
    /** Where the error comes from. */
    public enum Basis {
        FORKS,
        /** The iterations of one server. */
        ITERATIONS,
        /** The requests within one or two runs. */
        REQUESTS,
        QUESTIONS,
        /** The figure has no error and is taken as it stands, as another tool's summary is. */
        NONE
    }

    public static FigureWithError exact(double value) {
        return new FigureWithError(value, 0, 1, 1, Basis.NONE);
    }

    static FigureWithError of(Mean mean) {
        if (mean.count() < 2) {
            return exact(mean.mean());
        }
        Basis basis = Basis.valueOf(mean.basis().name());
        return new FigureWithError(
                mean.mean(), Math.sqrt(mean.variance() / mean.count()), mean.count() - 1.0, mean.count(), basis);
    }

    /** Returns empty if the point lacks the metric. A percentile is the mean of the runs' percentiles, which is all that a baseline keeps. */
    public static Optional<FigureWithError> of(Point point, Metric metric) {
        return PointData.meanOfRuns(point, metric).map(mean -> {
            FigureWithError betweenRuns = of(mean);
            boolean areWeighted =
                    PointData.areWeightedByLength(PointData.runsOf(point).toList(), metric);
            return mean.basis() == Mean.Basis.ITERATIONS && (mean.count() <= 2 || areWeighted)
                    ? betweenRuns.withErrorWithinRuns(point, metric, areWeighted)
                    : betweenRuns;
        });
    }

    private FigureWithError withErrorWithinRuns(Point point, Metric metric, boolean areWeighted) {
        double squares = 0;
        double totalWeight = 0;
        for (Summary run : PointData.runsOf(point).toList()) {
            OptionalDouble error = WithinRunError.of(run, metric);
            if (error.isPresent()) {
                double weight = areWeighted ? PointData.lengthOf(run) : 1;
                squares += Math.pow(weight * error.getAsDouble(), 2);
                totalWeight += weight;
            }
        }
        if (totalWeight == 0) {
            return this;
        }
        double withinRuns = Math.sqrt(squares) / totalWeight;
        double batches = Math.min(Batches.COUNT, PointData.requestsIn(point));
        return new FigureWithError(
                value, Math.max(withinRuns, standardError), Math.max(1, batches - 1), runs, Basis.REQUESTS);
    }

    /** Returns this figure with at least the noise that the other side shows, if this side has too few runs to show its own. */
    FigureWithError withNoiseOf(FigureWithError other) {
        boolean isSingle = basis == Basis.NONE || (basis == Basis.REQUESTS && other.basis != Basis.REQUESTS);
        if (!isSingle || other.basis == Basis.NONE || other.basis == Basis.QUESTIONS || other.value == 0) {
            return this;
        }
        double borrowed = other.standardError * Math.abs(value / other.value) * Math.sqrt(other.runs / (double) runs);
        return borrowed > standardError
                ? new FigureWithError(value, borrowed, other.degreesOfFreedom, runs, other.basis)
                : this;
    }

    /** Returns words to follow an interval that says less than one over forks does. */
    public String caveat() {
        return switch (basis) {
            case FORKS, QUESTIONS, NONE -> "";
            case ITERATIONS -> " within one server";
            case REQUESTS -> " within the run";
        };
    }
}
