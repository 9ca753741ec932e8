package dev.streamgauge.bench;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Mean;
import java.util.OptionalDouble;

/**
 * A mean with its 95% confidence interval. Immutable.
 *
 * <p>Iterations on one server are not independent, so the samples are the means of forks. With one fork they are its
 * iterations, and the interval says nothing of the next server; with one run there is no interval. An accuracy is the
 * exception: its samples are its questions.
 */
public final class Estimate extends SpecHolder<Mean> {
    Estimate(Mean spec) {
        super(spec);
    }

    /** The mean, in the metric's unit. */
    public double mean() {
        return spec().mean();
    }

    /** Half the width of the interval, by Student's t; empty for a single run. */
    public OptionalDouble error() {
        return spec().error();
    }

    /** The number of samples: forks, or iterations if there was one fork, or questions for an accuracy. */
    public int count() {
        return spec().count();
    }

    /** Whether the samples are one fork's iterations, so that the interval says nothing of the next server. */
    public boolean isWithinOneServer() {
        return spec().basis() == Mean.Basis.ITERATIONS;
    }

    @Override
    public String toString() {
        return (count() < 2 ? Text.figure(mean()) : Text.withError(mean(), error().orElseThrow())) + " "
                + spec().metric().unit() + (isWithinOneServer() && count() > 1 ? " (within one server)" : "");
    }
}
