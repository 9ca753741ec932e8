package dev.streamgauge.load;

import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/**
 * One phase of a load test, ready to go: the warm-up or the measurement.
 *
 * @param dueNanos a second copy of the feed's schedule, for the pacer; null at an unlimited rate
 * @param cap 0 for none
 * @param spareConnections how many to open before the clock starts
 * @param sendUntilNanos when to stop sending, from the origin
 */
record RunPlan(
        EndpointSettings endpoint,
        Connector connector,
        Feed feed,
        PrimitiveIterator.@Nullable OfLong dueNanos,
        int cap,
        int spareConnections,
        int loops,
        long sendUntilNanos,
        boolean keepDetails,
        Notes notes) {

    boolean isOpenEnded() {
        return dueNanos == null && sendUntilNanos != Long.MAX_VALUE;
    }
}
