package dev.streamgauge.internal.run;

import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.supply.RequestSupply;
import java.util.List;

/**
 * Holds everything that {@link Phase} needs to run the warm-up or the measurement of a load test.
 *
 * @param slots the most requests in flight; 0 for no limit
 * @param spareConnections how many connections to open before the clock starts
 */
record PhasePlan(
        LoadSpec test,
        List<Connector> servers,
        boolean isWarmup,
        RequestSupply supply,
        int slots,
        int spareConnections,
        int loops,
        RunAnnotations annotations) {}
