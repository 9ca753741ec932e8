package dev.streamgauge.internal.servermetrics;

import java.util.List;
import java.util.stream.Stream;

/**
 * One value of a {@link ServerMetric} on a page. A gauge or a counter has one, and a histogram has its sum and its count.
 *
 * @param suffix what follows the metric's name on the page
 */
record Series(ServerMetric metric, String suffix) {
    static final List<Series> ALL = Stream.of(ServerMetric.values())
            .flatMap(metric -> metric.isHistogram() ? Stream.of(sumOf(metric), countOf(metric)) : Stream.of(of(metric)))
            .toList();

    static Series of(ServerMetric gaugeOrCounter) {
        return new Series(gaugeOrCounter, "");
    }

    static Series sumOf(ServerMetric histogram) {
        return new Series(histogram, "_sum");
    }

    static Series countOf(ServerMetric histogram) {
        return new Series(histogram, "_count");
    }

    /** An engine's newest name comes first. A name may end in one {@code {label="value"}}. */
    List<String> names() {
        return metric.names().stream().map(name -> name + suffix).toList();
    }
}
