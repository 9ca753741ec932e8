package dev.streamgauge.bench;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.compare.Subtraction;
import java.util.OptionalDouble;

/**
 * How much larger one figure is than another, in their unit, with its 95% interval. Immutable. The interval is over forks or iterations,
 * and for a side with one or two runs it is over their requests.
 */
public final class Difference extends SpecHolder<Subtraction> {
    Difference(Subtraction spec) {
        super(spec);
    }

    /** B's figure less A's, such as the milliseconds that a service adds. */
    public double value() {
        return spec().value();
    }

    /** Half the width of the interval; empty if a side is one run without its requests, as another tool's is. */
    public OptionalDouble error() {
        return spec().error();
    }

    /** Such as {@code +30.2 +/- 0.4 ms}. */
    @Override
    public String toString() {
        return spec().toString();
    }
}
