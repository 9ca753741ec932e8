package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.measure.LatencyStatistic;
import dev.streamgauge.internal.measure.Scope;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Metrics by the names that files and flags use, and by the titles that people read. */
public final class MetricNames {

    private static final Map<Metric, String> TITLES = new LinkedHashMap<>();

    static {
        TITLES.put(Metric.REQUEST_THROUGHPUT, "Request throughput");
        TITLES.put(Metric.OUTPUT_THROUGHPUT, "Output throughput");
        TITLES.put(Metric.TOTAL_THROUGHPUT, "Total throughput");
        TITLES.put(Metric.INPUT_THROUGHPUT, "Input throughput");
        TITLES.put(Metric.THROTTLED, "Answered 429 or 503");
        TITLES.put(Metric.TOKENS_PER_USER, "Per user");
        TITLES.put(Metric.TOKENS_PER_GPU, "Per GPU");
        TITLES.put(Metric.FAILURE_RATE, "Failure rate");
        TITLES.put(Metric.GPU_POWER, "GPU power");
        TITLES.put(Metric.GPU_PEAK_MEMORY, "GPU memory");
        TITLES.put(Metric.TOKENS_PER_JOULE, "Per joule");
        TITLES.put(Metric.PEAK_QUEUE, "Peak queue");
        TITLES.put(Metric.PEAK_KV_CACHE_USE, "Peak KV cache use");
        TITLES.put(Metric.PREFIX_CACHE_HIT_RATE, "Prefix cache hits");
        TITLES.put(Metric.CACHE_HIT_RATE, "Cache hits");
        TITLES.put(Metric.IDEAL_CACHE_HIT_RATE, "Ideal cache hits");
        TITLES.put(Metric.CONVERSATION_THROUGHPUT, "Conversations");
        TITLES.put(Metric.UNSENT_TURNS, "Unsent turns");
        TITLES.put(Metric.RECOVERY_TIME, "Recovery");
        TITLES.put(Metric.PREEMPTIONS, "Preemptions");
        TITLES.put(Metric.SPECULATIVE_ACCEPTANCE, "Draft acceptance");
        TITLES.put(Metric.ACCEPTANCE_LENGTH, "Accepted length");
        TITLES.put(Metric.SUCCESSFUL_REQUESTS, "Successful");
        TITLES.put(Metric.FAILED_REQUESTS, "Failed");
        TITLES.put(Metric.INPUT_TOKENS, "Input");
        TITLES.put(Metric.OUTPUT_TOKENS, "Output");
        TITLES.put(Metric.DURATION, "Duration");
        TITLES.put(Metric.PROCESS_WALL_TIME, "Wall time");
        TITLES.put(Metric.PROCESS_CPU_TIME, "CPU time");
        TITLES.put(Metric.PROCESS_PEAK_MEMORY, "Peak memory");
    }

    private MetricNames() {}

    /** One of ours, any statistic of a latency, or one of {@code others}. */
    public static Metric parse(String name, Collection<Metric> others) {
        Scope.Scoped scope = Scope.of(name).orElse(null);
        if (scope != null) {
            return scope.scope().around(parse(scope.rest(), Copies.joined(others, List.of(Metric.GOODPUT))));
        }
        Map<String, Metric> known = new LinkedHashMap<>();
        Copies.joined(others, TITLES.keySet()).forEach(metric -> known.putIfAbsent(metric.name(), metric));
        List<String> examples = Copies.joined(
                List.of("ttft.p99", "tpot.p50", "e2el.mean"),
                Copies.filtered(known.keySet(), each -> latency(each).isEmpty()));
        return Optional.ofNullable(known.get(name))
                .or(() -> latency(name))
                .orElseThrow(() -> SettingValues.bad("the metric", name, Spelling.advice(name, examples)));
    }

    private static Optional<Metric> latency(String name) {
        return LatencyStatistic.named(name).map(LatencyStatistic::metric);
    }

    /** Whether every serving run may have it, unlike an accuracy or an observer's score. */
    public static boolean isUsual(Metric metric) {
        return Scope.of(metric.name()).isPresent()
                || TITLES.containsKey(metric)
                || latency(metric.name()).isPresent();
    }

    public static String title(Metric metric) {
        Scope.Scoped scope = Scope.of(metric.name()).orElse(null);
        if (scope != null) {
            return title(Metric.lowerIsBetter(scope.rest(), "")) + " of " + scope.scope();
        }
        return LatencyStatistic.named(metric.name())
                .map(it -> it.latency()
                                .toString()
                                .toUpperCase(Locale.ROOT)
                                .replace("FROMDUE", " from due")
                                .replace("CONVERSATION", "Conversation time")
                        + " " + it.statistic())
                .orElse(TITLES.getOrDefault(metric, metric.name()));
    }

    public static String titleWithUnit(Metric metric) {
        return title(metric) + " (" + metric.unit() + ")";
    }
}
