package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Adds the figures of each worker and each role of a fleet, and says whether the load was uneven and whether a role was the bottleneck. */
final class FleetFigures {
    /** A worker is overloaded if it got this many times its even share, and this many standard deviations more than chance would give it. */
    private static final double UNEVEN_FACTOR = 1.3;

    private static final double UNEVEN_DEVIATIONS = 4;

    /** A role is the bottleneck if its queue took this many times as long as the other's, and this share of a request's whole time. */
    private static final double BOTTLENECK_FACTOR = 3;

    private static final double BOTTLENECK_SHARE = 0.1;

    private final Map<Slice, List<ScrapedPage>> pagesBySlice = new LinkedHashMap<>();
    private final Map<Slice, GaugeReadings> gauges = new LinkedHashMap<>();
    private final Map<Metric, Double> figures = new LinkedHashMap<>();
    private final List<ScrapedPage> workers;

    /** The pages are those of the workers in their order, and may end with the router's. */
    FleetFigures(List<ScrapedPage> pages) {
        this.workers = pages.stream()
                .filter(page -> page.address.role() != Role.ROUTER)
                .toList();
        workers.forEach(page -> pagesBySlice.put(sliceOf(page), List.of(page)));
        workers.stream()
                .filter(page -> page.address.role() != Role.WORKER)
                .collect(Copies.groupedBy(page -> sliceOf(page.address.role())))
                .forEach(pagesBySlice::put);
        pagesBySlice.keySet().forEach(slice -> gauges.put(slice, new GaugeReadings(MetricSample.Taker.NONE)));
    }

    private Slice sliceOf(ScrapedPage worker) {
        return Slice.numbered(Slice.Kind.WORKER, workers.indexOf(worker) + 1);
    }

    private static Slice sliceOf(Role role) {
        return new Slice(Slice.Kind.ROLE, role.toString());
    }

    private boolean isDisaggregated() {
        return pagesBySlice.containsKey(sliceOf(Role.PREFILL));
    }

    void readGauges() {
        gauges.forEach((slice, readings) -> readings.add(pagesBySlice.getOrDefault(slice, List.of())));
    }

    void report(CounterIncrease whole, RunResult result, Observer.Observation run) {
        whole.finishedRequests().ifPresent(count -> figures.put(Metric.SERVER_REQUESTS, count));
        whole.of(ServerMetric.OUTPUT_TOKENS).ifPresent(count -> figures.put(Metric.SERVER_OUTPUT_TOKENS, count));
        pagesBySlice.forEach((slice, pages) -> figuresOf(new CounterIncrease(pages, false))
                .forEach((metric, value) -> figures.put(Metrics.of(slice, metric), value)));
        gauges.forEach((slice, readings) ->
                readings.peaks().forEach((metric, value) -> figures.put(Metrics.of(slice, metric), value)));
        if (isDisaggregated()) {
            addPhases(result).ifPresent(run::finding);
        }
        figures.forEach(run::score);
        workers.forEach(page -> run.metadata(
                sliceOf(page).prefix() + "role", page.address.role().toString()));
        workers.stream()
                .collect(Copies.groupedBy(page -> page.address.role()))
                .forEach((role, alike) -> unevenLoad(role, alike).ifPresent(run::finding));
    }

    private static Map<Metric, Double> figuresOf(CounterIncrease counted) {
        Map<Metric, Double> own = new LinkedHashMap<>();
        counted.finishedRequests().ifPresent(count -> own.put(Metric.SERVER_REQUESTS, count));
        counted.of(ServerMetric.OUTPUT_TOKENS).ifPresent(count -> own.put(Metric.SERVER_OUTPUT_TOKENS, count));
        counted.ratio(ServerMetric.CACHE_HITS, ServerMetric.CACHE_QUERIES)
                .ifPresent(share -> own.put(Metric.PREFIX_CACHE_HIT_RATE, share));
        counted.of(ServerMetric.PREEMPTIONS).ifPresent(count -> own.put(Metric.PREEMPTIONS, count));
        counted.meanMillis(ServerMetric.QUEUE_TIME).ifPresent(millis -> own.put(Metric.QUEUE_TIME, millis));
        counted.meanMillis(ServerMetric.PREFILL_TIME).ifPresent(millis -> own.put(Metric.PREFILL_TIME, millis));
        counted.meanMillis(ServerMetric.DECODE_TIME).ifPresent(millis -> own.put(Metric.DECODE_TIME, millis));
        return own;
    }

    private Optional<Double> of(Slice slice, Metric metric) {
        return Optional.ofNullable(figures.get(Metrics.of(slice, metric)));
    }

    /** Takes each phase from the role that does it, and returns a finding if one role held the requests up. */
    private Optional<Finding> addPhases(RunResult result) {
        of(sliceOf(Role.PREFILL), Metric.PREFILL_TIME).ifPresent(millis -> figures.put(Metric.PREFILL_TIME, millis));
        of(sliceOf(Role.DECODE), Metric.DECODE_TIME).ifPresent(millis -> figures.put(Metric.DECODE_TIME, millis));
        Double prefill = of(sliceOf(Role.PREFILL), Metric.QUEUE_TIME).orElse(null);
        Double decode = of(sliceOf(Role.DECODE), Metric.QUEUE_TIME).orElse(null);
        if (prefill == null || decode == null || result.e2el().isEmpty()) {
            return Optional.empty();
        }
        figures.put(Metric.QUEUE_TIME, prefill + decode);
        double longer = Math.max(prefill, decode);
        if (longer < BOTTLENECK_FACTOR * Math.min(prefill, decode)
                || longer < BOTTLENECK_SHARE * result.e2el().mean().toNanos() / 1e6) {
            return Optional.empty();
        }
        Role slower = prefill > decode ? Role.PREFILL : Role.DECODE;
        return Optional.of(Finding.note(
                Finding.Kind.BOTTLENECK_ROLE,
                "The " + slower + " workers were the bottleneck: a request waited " + Text.figure(prefill)
                        + " ms for a prefill worker and " + Text.figure(decode)
                        + " ms for a decode worker, on average. Give " + slower + " more of the GPUs."));
    }

    private Optional<Finding> unevenLoad(Role role, List<ScrapedPage> alike) {
        List<Double> counts = alike.stream()
                .flatMap(page -> of(sliceOf(page), Metric.SERVER_REQUESTS).stream())
                .toList();
        if (counts.size() < Math.max(2, alike.size())) {
            return Optional.empty();
        }
        double even = counts.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        double margin =
                Math.max((UNEVEN_FACTOR - 1) * even, UNEVEN_DEVIATIONS * Math.sqrt(even * (1 - 1.0 / counts.size())));
        double most = Collections.max(counts);
        double fewest = Collections.min(counts);
        if (most - even <= margin && even - fewest <= margin) {
            return Optional.empty();
        }
        Function<Double, String> got = count -> role.nameOf(workers.indexOf(alike.get(counts.indexOf(count))) + 1)
                + " served " + Text.count(Math.round(count), "request");
        return Optional.of(
                Finding.warning(
                        Finding.Kind.UNEVEN_LOAD,
                        "The router spread the load unevenly: " + got.apply(most) + ", and " + got.apply(fewest)
                                + ". An even share is " + Text.count(Math.round(even))
                                + ". A policy that follows the cache does this when the prompts share a prefix; if that is not meant, try another policy."));
    }
}
