package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Metric;
import java.util.List;
import java.util.OptionalDouble;

/** Computes the difference between two figures and its 95% interval, by Welch's test. It holds the state of a public {@code Difference}. */
public record Subtraction(Metric metric, FigureWithError before, FigureWithError after) {
    /** Both points must have the metric. A side with one or two runs takes its error from their requests. */
    public static Subtraction between(Point a, Point b, Metric metric) {
        List<Estimate> sides = PointData.comparableEstimates(a, b, metric);
        return new Subtraction(metric, figureOf(a, Specs.of(sides.get(0))), figureOf(b, Specs.of(sides.get(1))));
    }

    private static FigureWithError figureOf(Point point, Mean mean) {
        FigureWithError ofRuns = FigureWithError.of(point, mean.metric()).orElseThrow();
        return ofRuns.basis() == FigureWithError.Basis.REQUESTS
                ? new FigureWithError(
                        mean.mean(), ofRuns.standardError(), ofRuns.degreesOfFreedom(), ofRuns.runs(), ofRuns.basis())
                : FigureWithError.of(mean);
    }

    public double value() {
        return after.value() - before.value();
    }

    /** Returns half the width of the interval, or empty if a side has no error. */
    public OptionalDouble error() {
        if (before.basis() == FigureWithError.Basis.NONE || after.basis() == FigureWithError.Basis.NONE) {
            return OptionalDouble.empty();
        }
        double standardError = Math.hypot(before.standardError(), after.standardError());
        double divisor = Math.pow(before.standardError(), 4) / before.degreesOfFreedom()
                + Math.pow(after.standardError(), 4) / after.degreesOfFreedom();
        return OptionalDouble.of(
                divisor == 0 ? 0 : standardError * Mean.criticalT(Math.pow(standardError, 4) / divisor));
    }

    /** Whether the whole interval is further than this from zero. A difference with no interval is not. */
    boolean exceeds(double least) {
        return error().isPresent() && Math.abs(value()) - error().getAsDouble() > least;
    }

    /**
     * Whether the difference is more than two measurements of one server would show. Only forks show the noise between starts of a server,
     * so any other interval must clear a share of the first figure, as well as {@code least}.
     */
    public boolean isBeyondNoise(double least) {
        FigureWithError.Basis basis = weakerSide().basis();
        double share = switch (basis) {
            case FORKS, QUESTIONS -> 0.01;
            case ITERATIONS -> 0.03;
            case REQUESTS -> 0.05;
            case NONE -> 0.2;
        };
        double floor = Math.max(least, share * Math.abs(before.value()));
        return basis == FigureWithError.Basis.NONE ? Math.abs(value()) > floor : exceeds(floor);
    }

    private FigureWithError weakerSide() {
        return before.basis().compareTo(after.basis()) > 0 ? before : after;
    }

    /** Returns text such as "+30.2 +/- 0.4", without the unit. */
    public String figures() {
        return (value() < 0 ? "" : "+")
                + (error().isPresent() ? Text.withError(value(), error().getAsDouble()) : Text.figure(value()));
    }

    @Override
    public String toString() {
        return figures() + " " + metric.unit() + weakerSide().caveat();
    }
}
