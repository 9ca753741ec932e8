package dev.streamgauge.internal.measure;

import dev.streamgauge.result.Metric;

/**
 * Holds one value that the server reported at one second of a run, such as the length of its queue. A result stores
 * these samples for its charts.
 */
public record MetricSample(Metric metric, int second, double value) {
    /** Receives the samples that built-in observers take. Implementations are thread-safe. */
    public interface Taker {
        Taker NONE = new Taker() {
            @Override
            public void reading(Metric metric, double value) {}

            @Override
            public void discardReadings() {}
        };

        void reading(Metric metric, double value);

        /** Drops the samples so far, which have turned out not to be of this run's load. */
        void discardReadings();
    }
}
