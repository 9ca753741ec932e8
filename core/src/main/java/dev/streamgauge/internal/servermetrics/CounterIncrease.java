package dev.streamgauge.internal.servermetrics;

import java.util.List;
import java.util.Optional;

/** Adds up how much each counter and histogram of some pages grew during a run. Each page is only ever subtracted from itself. */
record CounterIncrease(List<ScrapedPage> pages) {
    /** Returns empty if no page has the series. A counter may be missing from the page of a server that has counted nothing. */
    Optional<Double> of(Series series) {
        return pages.stream().flatMap(page -> page.increase(series).stream()).reduce(Double::sum);
    }

    Optional<Double> of(ServerMetric counter) {
        return of(Series.of(counter));
    }

    Optional<Double> ratio(ServerMetric part, ServerMetric whole) {
        return of(whole).filter(total -> total > 0).flatMap(total -> of(part).map(gain -> gain / total));
    }

    Optional<Double> finishedRequests() {
        return of(Series.countOf(ServerMetric.E2EL)).or(() -> of(Series.countOf(ServerMetric.QUEUE_TIME)));
    }
}
