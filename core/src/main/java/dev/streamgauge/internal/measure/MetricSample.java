package dev.streamgauge.internal.measure;

import dev.streamgauge.result.Metric;

/** What the server said of itself at one time in a run, such as the length of its queue. */
public record MetricSample(Metric metric, int second, double value) {
    /** What an observer of ours gives its readings to. Thread-safe. */
    public interface Taker {
        void reading(Metric metric, double value);
    }
}
