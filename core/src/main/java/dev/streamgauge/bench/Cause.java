package dev.streamgauge.bench;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.compare.PartChange;
import dev.streamgauge.result.Metric;
import java.util.List;

/** A part of a mean latency that is shown to have changed between the two sides of a {@link Comparison}. Immutable. */
public final class Cause extends SpecHolder<PartChange> {
    Cause(PartChange spec) {
        super(spec);
    }

    /** The latency that this is a part of, which is the mean TTFT or the mean end-to-end time. */
    public Metric metric() {
        return spec().change().metric();
    }

    /** One of {@code queue}, {@code prefill}, {@code decode}, {@code outside} the engine, and {@code other}. */
    public String part() {
        return spec().part().key;
    }

    /** B's time in this part less A's, in milliseconds, with its interval. */
    public Difference difference() {
        return new Difference(spec().change());
    }

    /** The other figures that changed in a way that would do this, such as "preemptions went from 0 to 37". The wording may change. */
    public List<String> evidence() {
        return spec().evidence();
    }

    /** Such as {@code +1420 +/- 90 ms in the engine's queue (the longest queue went from 0 to 56)}. */
    @Override
    public String toString() {
        return spec().toString();
    }
}
