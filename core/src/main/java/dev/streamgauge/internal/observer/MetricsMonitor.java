package dev.streamgauge.internal.observer;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.measure.CacheHits;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Scrapes a server's Prometheus page before, during and after a run, and adds what it finds to the result. It reports
 * the peak or the mean of each gauge, and the increase of each counter. It warns of preemptions, of unexpected prefix
 * cache hits, and of signs that another client used the server.
 */
public record MetricsMonitor(String route) implements BuiltInObserver {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration SCRAPE_INTERVAL = Duration.ofSeconds(1);

    @Override
    public Consumer<RunResult> begin(Observation run) {
        PrometheusPage before = scrape(run).orElse(null);
        if (before == null) {
            run.metadata("server.metrics", "none at " + route);
            return result -> {};
        }
        DoubleSummaryStatistics queue = new DoubleSummaryStatistics();
        DoubleSummaryStatistics kvUse = new DoubleSummaryStatistics();
        Map<ServerMetric, DoubleSummaryStatistics> acceptance = Map.of(
                ServerMetric.ACCEPTANCE_LENGTH, new DoubleSummaryStatistics(),
                ServerMetric.ACCEPTANCE_RATE, new DoubleSummaryStatistics());
        // These gauges are 0 on a server without speculative decoding, and on a rank that is idle.
        Consumer<PrometheusPage> readAcceptance = page -> acceptance.forEach((metric, values) -> page.first(metric)
                .filter(gauge -> gauge.getMax() > 0)
                .ifPresent(gauge -> values.accept(gauge.getMin() > 0 ? gauge.getAverage() : gauge.getMax())));
        MetricSample.Taker overTime = run instanceof MetricSample.Taker taker ? taker : (metric, value) -> {};
        Consumer<PrometheusPage> readGauges = page -> {
            readAcceptance.accept(page);
            page.first(ServerMetric.QUEUE).ifPresent(gauge -> {
                queue.accept(gauge.getSum());
                overTime.reading(Metric.PEAK_QUEUE, gauge.getSum());
            });
            page.first(ServerMetric.KV_CACHE_USE).ifPresent(gauge -> {
                kvUse.accept(gauge.getMax());
                overTime.reading(Metric.PEAK_KV_CACHE_USE, gauge.getMax());
            });
        };
        ExecutorService poller = Threads.repeat(
                "streamgauge-metrics", SCRAPE_INTERVAL, () -> scrape(run).ifPresent(readGauges));
        return result -> {
            Threads.finish(poller);
            if (queue.getCount() > 0) {
                run.score(Metric.PEAK_QUEUE, queue.getMax());
            }
            if (kvUse.getCount() > 0) {
                run.score(Metric.PEAK_KV_CACHE_USE, kvUse.getMax());
            }
            scrape(run).ifPresent(after -> {
                readAcceptance.accept(after);
                CounterIncrease increase = new CounterIncrease(before, after);
                increase.report(result, run);
                increase.reportAcceptance(acceptance, run);
            });
        };
    }

    private Optional<PrometheusPage> scrape(Observation run) {
        try {
            PrometheusPage page = PrometheusPage.parse(run.get(route, TIMEOUT));
            return page.samples().isEmpty() ? Optional.empty() : Optional.of(page);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The increase of the counters over a run. */
    private record CounterIncrease(PrometheusPage before, PrometheusPage after) {
        void report(RunResult result, Observation run) {
            of(ServerMetric.INPUT_TOKENS).ifPresent(tokens -> run.metadata("server.inputTokens", Text.plain(tokens)));
            of(ServerMetric.OUTPUT_TOKENS).ifPresent(tokens -> {
                run.metadata("server.outputTokens", Text.plain(tokens));
                if (result.failed() == 0 && result.cancelled() == 0 && tokens > 1.02 * result.outputTokens()) {
                    run.finding(Finding.warning(
                            Finding.Kind.OTHER_TRAFFIC,
                            "The server generated " + Text.count(Math.round(tokens))
                                    + " tokens during the run, and we counted " + Text.count(result.outputTokens())
                                    + ". Another client may have been using it."));
                }
            });
            ratio(ServerMetric.CACHE_HITS, ServerMetric.CACHE_QUERIES).ifPresent(share -> {
                run.score(Metric.PREFIX_CACHE_HIT_RATE, share);
                if (result.findings().stream()
                        .noneMatch(
                                finding -> finding.isWarning() && finding.kind().equals(Finding.Kind.PREFIX_CACHE))) {
                    CacheHits.warningOf(result, share).ifPresent(run::finding);
                }
            });
            of(ServerMetric.PREEMPTIONS).ifPresent(count -> {
                run.score(Metric.PREEMPTIONS, count);
                if (count > 0) {
                    String message =
                            "The server's KV cache was full and it made " + Text.count(Math.round(count), "preemption")
                                    + ", each of which repeats work. Lower the concurrency, or give the cache more memory.";
                    run.finding(Finding.warning(Finding.Kind.PREEMPTIONS, message));
                }
            });
        }

        /**
         * Reports how many speculative tokens were accepted. Counters are exact, and a gauge shows only the latest
         * steps, so a gauge's mean is used only if the engine has no counters.
         */
        void reportAcceptance(Map<ServerMetric, DoubleSummaryStatistics> gauges, Observation run) {
            Function<ServerMetric, Optional<Double>> mean = metric -> Optional.ofNullable(gauges.get(metric))
                    .filter(values -> values.getCount() > 0)
                    .map(DoubleSummaryStatistics::getAverage);
            ratio(ServerMetric.ACCEPTED_TOKENS, ServerMetric.DRAFT_TOKENS)
                    .or(() -> mean.apply(ServerMetric.ACCEPTANCE_RATE))
                    .ifPresent(share -> run.score(Metric.SPECULATIVE_ACCEPTANCE, share));
            ratio(ServerMetric.ACCEPTED_TOKENS, ServerMetric.DRAFTS)
                    .map(each -> 1 + each)
                    .or(() -> ratio(ServerMetric.OUTPUT_TOKENS, ServerMetric.VERIFICATIONS))
                    .or(() -> mean.apply(ServerMetric.ACCEPTANCE_LENGTH))
                    .ifPresent(length -> run.score(Metric.ACCEPTANCE_LENGTH, length));
        }

        /**
         * Returns a counter's increase. A counter may be missing until it first counts. If a counter fell, the server
         * restarted, and the result is empty.
         */
        private Optional<Double> of(ServerMetric metric) {
            return after.nameOf(metric)
                    .map(name -> after.select(name, metric).getSum()
                            - before.select(name, metric).getSum())
                    .filter(gain -> gain >= 0);
        }

        private Optional<Double> ratio(ServerMetric part, ServerMetric whole) {
            return of(whole).filter(total -> total > 0).flatMap(total -> of(part).map(gain -> gain / total));
        }
    }
}
