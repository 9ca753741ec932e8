package dev.streamgauge.internal.measure;

import dev.streamgauge.result.Metric;

/**
 * Defines the metrics of the client's own health that each window of a running test carries, for live displays and
 * exporters.
 */
public final class ClientScores {
    /** The number of requests in flight at the end of the window. */
    public static final Metric IN_FLIGHT = Metric.lowerIsBetter("client.inFlight", "req");

    /** This time and the next are means over the event loops. */
    public static final Metric LOOP_CPU_TIME = Metric.lowerIsBetter("client.loopCpuTime", "s");

    public static final Metric LOOP_STALLED_TIME = Metric.lowerIsBetter("client.loopStalledTime", "s");
    public static final Metric GC_PAUSE_TIME = Metric.lowerIsBetter("client.gcPauseTime", "s");

    private ClientScores() {}
}
