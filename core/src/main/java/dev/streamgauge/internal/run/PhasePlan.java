package dev.streamgauge.internal.run;

import dev.streamgauge.internal.check.ReplyChecks;
import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.supply.Cancellations;
import dev.streamgauge.internal.supply.RequestSupply;
import java.util.List;
import java.util.Map;

/**
 * Holds everything that {@link Phase} needs to run the warm-up or the measurement of a load test.
 *
 * @param slots the most requests in flight; 0 for no limit
 * @param spareConnections how many connections to open before the clock starts
 * @param checks what is done with the text of each reply, for the parts that have anything to do
 */
record PhasePlan(
        LoadSpec test,
        List<Connector> servers,
        boolean isWarmup,
        RequestSupply supply,
        int slots,
        int spareConnections,
        int loops,
        Map<String, ReplyChecks> checks,
        Cancellations cancellations,
        RunAnnotations annotations) {}
