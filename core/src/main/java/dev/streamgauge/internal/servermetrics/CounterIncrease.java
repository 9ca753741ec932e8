package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.metric.Role;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Adds up how much each counter and histogram of some pages grew during a run. Each page is only ever subtracted from itself.
 *
 * @param countsRequestsOnce whether a request that passed through a router, a prefill worker and a decode worker counts in only one of them
 */
record CounterIncrease(List<ScrapedPage> pages, boolean countsRequestsOnce) {
    /** Returns empty if no page has the series. A counter may be missing from the page of a server that has counted nothing. */
    Optional<Double> of(Series series) {
        return sumOver(role -> !countsRequestsOnce || counts(role, series.metric()), series)
                .or(() -> sumOver(role -> role == Role.ROUTER, series));
    }

    private static boolean counts(Role role, ServerMetric metric) {
        return switch (metric) {
            case PREEMPTIONS -> role != Role.ROUTER;
            // To a decode worker, a cache that was handed over looks like a hit.
            case CACHE_HITS, CACHE_QUERIES -> role == Role.WORKER || role == Role.PREFILL;
            default -> role.finishesRequests();
        };
    }

    private Optional<Double> sumOver(Predicate<Role> isCounted, Series series) {
        return pages.stream()
                .filter(page -> isCounted.test(page.address.role()))
                .flatMap(page -> page.increase(series).stream())
                .reduce(Double::sum);
    }

    Optional<Double> of(ServerMetric counter) {
        return of(Series.of(counter));
    }

    Optional<Double> ratio(ServerMetric part, ServerMetric whole) {
        return of(whole).filter(total -> total > 0).flatMap(total -> of(part).map(gain -> gain / total));
    }

    Optional<Double> meanMillis(ServerMetric histogram) {
        return of(Series.countOf(histogram))
                .filter(count -> count > 0)
                .flatMap(count -> of(Series.sumOf(histogram)).map(seconds -> 1000 * seconds / count));
    }

    Optional<Double> finishedRequests() {
        return of(Series.countOf(ServerMetric.E2EL))
                .or(() -> of(Series.countOf(ServerMetric.QUEUE_TIME)))
                .or(() -> of(ServerMetric.REQUESTS));
    }
}
