package dev.streamgauge.server;

import dev.streamgauge.internal.Text;
import dev.streamgauge.load.Observer;
import dev.streamgauge.load.Observer.Observation;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads a server's Prometheus page before, during and after a run: queue depth, KV cache use, prefix-cache hits,
 * preemptions, speculative acceptance and token counts. Launched servers have this already; for another, add it with
 * {@code LoadTest.observe}. It knows the names that vLLM, SGLang, TensorRT-LLM and llama.cpp use.
 */
public final class ServerMetrics {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final List<String> QUEUE = List.of(
            "vllm:num_requests_waiting",
            "sglang:num_queue_reqs",
            "trtllm_num_requests_waiting",
            "llamacpp:requests_deferred");
    private static final List<String> KV_USE = List.of(
            "vllm:kv_cache_usage_perc",
            "vllm:gpu_cache_usage_perc",
            "sglang:token_usage",
            "trtllm_kv_cache_utilization");
    private static final List<String> CACHE_HITS =
            List.of("vllm:prefix_cache_hits_total", "vllm:gpu_prefix_cache_hits_total", "sglang:cached_tokens_total");
    private static final List<String> CACHE_QUERIES = List.of(
            "vllm:prefix_cache_queries_total", "vllm:gpu_prefix_cache_queries_total", "sglang:prompt_tokens_total");
    private static final List<String> INPUT =
            List.of("vllm:prompt_tokens_total", "sglang:prompt_tokens_total", "llamacpp:prompt_tokens_total");
    private static final List<String> OUTPUT = List.of(
            "vllm:generation_tokens_total", "sglang:generation_tokens_total", "llamacpp:tokens_predicted_total");

    private final String route;

    private ServerMetrics(String route) {
        this.route = route;
    }

    /**
     * Usually {@code /metrics}. For TensorRT-LLM use {@code /prometheus/metrics}, since reading its other page drains
     * it.
     */
    public static Observer at(String route) {
        return new ServerMetrics(route)::begin;
    }

    private Consumer<RunResult> begin(Observation run) {
        PrometheusPage before = scrape(run).orElse(null);
        if (before == null) {
            run.metadata("server.metrics", "none at " + route);
            return result -> {};
        }
        DoubleSummaryStatistics queue = new DoubleSummaryStatistics();
        DoubleSummaryStatistics kvUse = new DoubleSummaryStatistics();
        Poller poller = new Poller(
                "streamgauge-metrics",
                PAUSE,
                () -> scrape(run).ifPresent(page -> {
                    page.first(QUEUE).ifPresent(gauge -> queue.accept(gauge.getSum()));
                    page.first(KV_USE).ifPresent(gauge -> kvUse.accept(gauge.getMax()));
                }));
        return result -> {
            poller.close();
            if (queue.getCount() > 0) {
                run.score(Metric.PEAK_QUEUE, queue.getMax());
            }
            if (kvUse.getCount() > 0) {
                run.score(Metric.PEAK_KV_CACHE_USE, kvUse.getMax());
            }
            scrape(run).ifPresent(after -> new Growth(before, after).report(result, run));
        };
    }

    private Optional<PrometheusPage> scrape(Observation run) {
        try {
            return Optional.of(PrometheusPage.parse(run.get(route, TIMEOUT)))
                    .filter(page -> !page.samples().isEmpty());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** What the counters gained over a run. */
    private record Growth(PrometheusPage before, PrometheusPage after) {
        void report(RunResult result, Observation run) {
            of(INPUT).ifPresent(tokens -> run.metadata("server.inputTokens", Text.plain(tokens)));
            of(OUTPUT).ifPresent(tokens -> {
                run.metadata("server.outputTokens", Text.plain(tokens));
                if (result.failed() == 0 && tokens > 1.02 * result.outputTokens()) {
                    run.finding(Finding.warning(
                            Finding.Kind.OTHER_TRAFFIC,
                            "The server generated " + Text.count(Math.round(tokens))
                                    + " tokens during the run, and we counted " + Text.count(result.outputTokens())
                                    + ". Another client may have been using it."));
                }
            });
            ratio(CACHE_HITS, CACHE_QUERIES).ifPresent(share -> {
                run.score(Metric.PREFIX_CACHE_HIT_RATE, share);
                if (share >= 0.05 && !result.has(Finding.Kind.PREFIX_CACHE)) {
                    run.finding(
                            Finding.warning(
                                    Finding.Kind.PREFIX_CACHE,
                                    "The server's metrics show " + Text.percent(share)
                                            + " of the input coming from its prefix cache. That shortens TTFT. Unless you meant prompts to share a start, use a random seed."));
                }
            });
            of(List.of("vllm:num_preemptions_total")).ifPresent(count -> {
                run.score(Metric.PREEMPTIONS, count);
                if (count > 0) {
                    run.finding(
                            Finding.warning(
                                    Finding.Kind.PREEMPTIONS,
                                    "The server's KV cache was full and it made "
                                            + Text.count(Math.round(count), "preemption")
                                            + ", each of which repeats work. Lower the concurrency, or give the cache more memory."));
                }
            });
            List<String> accepted = List.of("vllm:spec_decode_num_accepted_tokens_total");
            ratio(accepted, List.of("vllm:spec_decode_num_draft_tokens_total"))
                    .ifPresent(share -> run.score(Metric.SPECULATIVE_ACCEPTANCE, share));
            ratio(accepted, List.of("vllm:spec_decode_num_drafts_total"))
                    .ifPresent(each -> run.score(Metric.ACCEPTANCE_LENGTH, 1 + each));
        }

        /** A counter may not appear until it first counts. One that fell belongs to a server that restarted. */
        private Optional<Double> of(List<String> names) {
            return after.first(names)
                    .map(now -> now.getSum()
                            - before.first(names)
                                    .map(DoubleSummaryStatistics::getSum)
                                    .orElse(0.0))
                    .filter(gain -> gain >= 0);
        }

        private Optional<Double> ratio(List<String> part, List<String> whole) {
            return of(whole).filter(total -> total > 0).flatMap(total -> of(part).map(gain -> gain / total));
        }
    }
}
