package dev.streamgauge.internal.measure;

import dev.streamgauge.result.Metric;

/**
 * Holds one value that the server reported at one second of a run, such as the length of its queue. A result stores
 * these samples for its charts.
 */
public record MetricSample(Metric metric, int second, double value) {
    /** Receives the samples that built-in observers take. Implementations are thread-safe. */
    public interface Taker {
        void reading(Metric metric, double value);
    }
}
