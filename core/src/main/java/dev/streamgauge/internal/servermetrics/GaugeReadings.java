package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.result.Metric;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Collects the gauges of a run's pages each time that they are read, for the run's timeline and for its peaks. */
final class GaugeReadings {
    /** Requests come and go in waves, so the highest of fewer readings may be far below the mean. */
    private static final int MIN_READINGS_FOR_A_PEAK = 3;

    private int readings;
    private final MetricSample.Taker timeline;
    private final Map<Metric, Double> peaks = new LinkedHashMap<>();
    private final Map<ServerMetric, DoubleSummaryStatistics> acceptance = new EnumMap<>(ServerMetric.class);

    GaugeReadings(MetricSample.Taker timeline) {
        this.timeline = timeline;
    }

    /** Takes the latest read of each page, while the run's requests are in flight. */
    void add(List<ScrapedPage> pages) {
        readings++;
        combined(pages, ServerMetric.QUEUE).ifPresent(gauge -> add(Metric.PEAK_QUEUE, gauge.getSum()));
        combined(pages, ServerMetric.RUNNING).ifPresent(gauge -> add(Metric.PEAK_RUNNING, gauge.getSum()));
        combined(pages, ServerMetric.KV_CACHE_USE).ifPresent(gauge -> add(Metric.PEAK_KV_CACHE_USE, gauge.getMax()));
        addAcceptance(pages);
    }

    private void add(Metric metric, double value) {
        peaks.merge(metric, value, Math::max);
        timeline.reading(metric, value);
    }

    /** These gauges keep their value after the last request. They are 0 without speculative decoding, and on a rank that is idle. */
    void addAcceptance(List<ScrapedPage> pages) {
        for (ServerMetric metric : List.of(ServerMetric.ACCEPTANCE_LENGTH, ServerMetric.ACCEPTANCE_RATE)) {
            combined(pages, metric)
                    .filter(gauge -> gauge.getMax() > 0)
                    .ifPresent(gauge -> acceptance
                            .computeIfAbsent(metric, key -> new DoubleSummaryStatistics())
                            .accept(gauge.getMin() > 0 ? gauge.getAverage() : gauge.getMax()));
        }
    }

    private static Optional<DoubleSummaryStatistics> combined(List<ScrapedPage> pages, ServerMetric gauge) {
        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
        pages.forEach(page -> page.latest().gauge(gauge).ifPresent(all::combine));
        return all.getCount() == 0 ? Optional.empty() : Optional.of(all);
    }

    /** Returns none if the run was too short for them to mean anything. */
    Map<Metric, Double> peaks() {
        return readings < MIN_READINGS_FOR_A_PEAK ? Map.of() : peaks;
    }

    Optional<Double> meanOf(ServerMetric acceptanceGauge) {
        return Optional.ofNullable(acceptance.get(acceptanceGauge)).map(DoubleSummaryStatistics::getAverage);
    }
}
