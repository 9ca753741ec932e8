package dev.streamgauge.internal.compare;

import dev.streamgauge.internal.metric.TimePart;
import java.util.List;

/**
 * Says how much of a change in a mean latency lies in one part of it, with the other figures that changed in a way that would do that.
 * It holds the state of a public {@code Cause}.
 *
 * @param evidence clauses such as "preemptions went from 0 to 37"
 */
public record PartChange(TimePart part, Subtraction change, List<String> evidence) {
    /** Returns text such as "+1420 +/- 90 ms in the engine's queue (the longest queue went from 0 to 56)". */
    @Override
    public String toString() {
        return change.figures() + " ms " + part.place
                + (evidence.isEmpty() ? "" : " (" + String.join("; ", evidence) + ")");
    }
}
