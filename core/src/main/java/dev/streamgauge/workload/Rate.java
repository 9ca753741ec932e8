package dev.streamgauge.workload;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.plan.Arrivals;

/**
 * When requests are due, in requests per second. Immutable.
 *
 * <p>Send times are fixed before the run, so a slow server cannot slow them. At a steady rate the last of N requests
 * is due at exactly N / rate.
 */
public final class Rate extends SpecHolder<Arrivals> {

    private Rate(Arrivals arrivals) {
        super(arrivals);
    }

    /** Everything is due at once. With a concurrency cap, each request that ends starts the next. */
    public static Rate unlimited() {
        return new Rate(Arrivals.UNLIMITED);
    }

    /** Requests are due at equal intervals. */
    public static Rate constant(double perSecond) {
        return poisson(perSecond).burstiness(Double.POSITIVE_INFINITY);
    }

    /** Requests are due at random intervals, as if they came from many independent users. */
    public static Rate poisson(double perSecond) {
        return new Rate(new Arrivals(Arrivals.Shape.STEADY, Checks.positive("rate", perSecond), perSecond, 1));
    }

    /** Random gaps at a rate that changes by the same amount from each request to the next. */
    public static Rate linearRamp(double startPerSecond, double endPerSecond) {
        return ramp(Arrivals.Shape.LINEAR, startPerSecond, endPerSecond);
    }

    /** Random gaps at a rate that changes by the same factor from each request to the next. */
    public static Rate exponentialRamp(double startPerSecond, double endPerSecond) {
        return ramp(Arrivals.Shape.EXPONENTIAL, startPerSecond, endPerSecond);
    }

    private static Rate ramp(Arrivals.Shape shape, double start, double end) {
        return new Rate(new Arrivals(
                shape, Checks.positive("the ramp's start", start), Checks.positive("the ramp's end", end), 1));
    }

    /** Draws gaps from a gamma distribution of this shape: 1 is Poisson, less is burstier, infinity is even. */
    public Rate burstiness(double shape) {
        if (shape != Double.POSITIVE_INFINITY) {
            Checks.positive("burstiness", shape);
        }
        return new Rate(new Arrivals(spec().shape(), spec().start(), spec().end(), shape));
    }

    @Override
    public String toString() {
        return spec().toString();
    }
}
