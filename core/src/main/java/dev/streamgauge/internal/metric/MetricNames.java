package dev.streamgauge.internal.metric;

import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks up metrics by the names that files and flags use, and gives the titles that reports show for them. */
public final class MetricNames {

    private static final Map<Metric, String> TITLES = new LinkedHashMap<>();

    static {
        TITLES.put(Metric.REQUEST_THROUGHPUT, "Request throughput");
        TITLES.put(Metric.OUTPUT_THROUGHPUT, "Output throughput");
        TITLES.put(Metric.TOTAL_THROUGHPUT, "Total throughput");
        TITLES.put(Metric.INPUT_THROUGHPUT, "Input throughput");
        TITLES.put(Metric.GOODPUT, "Goodput");
        TITLES.put(Metric.THROTTLED, "Throttled attempts");
        TITLES.put(Metric.TOKENS_PER_USER, "Per user");
        TITLES.put(Metric.TOKENS_PER_GPU, "Total per GPU");
        TITLES.put(Metric.FAILURE_RATE, "Failure rate");
        TITLES.put(Metric.GPU_POWER, "GPU power");
        TITLES.put(Metric.GPU_PEAK_MEMORY, "GPU memory");
        TITLES.put(Metric.TOKENS_PER_JOULE, "Per joule");
        TITLES.put(Metric.SERVER_REQUESTS, "Requests served");
        TITLES.put(Metric.SERVER_OUTPUT_TOKENS, "Tokens written");
        TITLES.put(Metric.PEAK_QUEUE, "Peak queue");
        TITLES.put(Metric.PEAK_RUNNING, "Peak running requests");
        TITLES.put(Metric.BATCH_SIZE, "Mean batch size");
        TITLES.put(Metric.QUEUE_TIME, "Queue time");
        TITLES.put(Metric.PREFILL_TIME, "Prefill time");
        TITLES.put(Metric.DECODE_TIME, "Decode time");
        TITLES.put(Metric.TTFT_OUTSIDE_ENGINE, "TTFT outside the engine");
        TITLES.put(Metric.TIME_OUTSIDE_ENGINE, "E2EL outside the engine");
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
        TITLES.put(Metric.CANCELLED_REQUESTS, "Cancelled");
        TITLES.put(Metric.INPUT_TOKENS, "Input");
        TITLES.put(Metric.OUTPUT_TOKENS, "Output");
        TITLES.put(Metric.DURATION, "Duration");
        TITLES.put(Metric.PROCESS_WALL_TIME, "Wall time");
        TITLES.put(Metric.PROCESS_CPU_TIME, "CPU time");
        TITLES.put(Metric.PROCESS_PEAK_MEMORY, "Peak memory");
    }

    private MetricNames() {}

    /** Finds a built-in metric, a statistic of a latency, or one of {@code others} by name. The name may start with a slice's prefix. */
    public static Optional<Metric> find(String name, Collection<Metric> others) {
        Metric typed = Metric.lowerIsBetter(name, "");
        Optional<Slice> slice = Metrics.sliceOf(typed);
        if (slice.isPresent()) {
            return find(Metrics.withinSlice(typed).name(), others).map(metric -> Metrics.of(slice.get(), metric));
        }
        if (Metrics.statisticOf(typed).isPresent()) {
            return Optional.of(typed);
        }
        return Stream.concat(others.stream(), TITLES.keySet().stream())
                .filter(typed::equals)
                .findFirst();
    }

    /** The names to offer in an error. A few latency statistics stand for all of them. */
    public static List<String> choices(Collection<Metric> others) {
        return Stream.concat(
                        Stream.of("ttft.p99", "tpot.p50", "e2el.mean"),
                        Stream.concat(others.stream(), TITLES.keySet().stream())
                                .filter(metric -> Metrics.statisticOf(metric).isEmpty())
                                .map(Metric::name))
                .distinct()
                .toList();
    }

    /** Whether any serving run may have this metric, unlike an accuracy or an observer's score. */
    public static boolean isUsual(Metric metric) {
        return Metrics.sliceOf(metric).isPresent()
                || Metrics.statisticOf(metric).isPresent()
                || TITLES.containsKey(metric);
    }

    public static String title(Metric metric) {
        Optional<Slice> slice = Metrics.sliceOf(metric);
        if (slice.isPresent()) {
            return title(Metrics.withinSlice(metric)) + " of " + slice.get();
        }
        return Metrics.statisticOf(metric)
                .map(statistic -> title(statistic.latency()) + " " + statistic.statisticName())
                .orElse(TITLES.getOrDefault(metric, metric.name()));
    }

    private static String title(Latency latency) {
        return Map.of(
                        Latency.TTFT_FROM_DUE, "TTFT from due",
                        Latency.E2EL_FROM_DUE, "E2EL from due",
                        Latency.TIME_TO_FIRST_ANSWER, "Time to first answer",
                        Latency.CONVERSATION, "Conversation time")
                .getOrDefault(latency, latency.toString().toUpperCase(Locale.ROOT));
    }

    public static String titleWithUnit(Metric metric) {
        return title(metric) + " (" + metric.unit() + ")";
    }
}
