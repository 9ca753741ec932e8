package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.function.IntSupplier;

/** Counts the simulator's work, and formats its Prometheus page with vLLM's metric names. */
final class SimulatorMetrics {
    private final BatchScheduler scheduler;
    private final IntSupplier running;
    private final int kvCacheTokens;
    private final double startedAtSeconds =
            Duration.between(Instant.EPOCH, Instant.now()).toNanos() / 1e9;
    private long requests;
    private long queueNanos;
    private long prefillNanos;
    private long decodeNanos;
    private long inputTokens;
    private long outputTokens;
    private long queriedTokens;
    private long cachedTokens;

    SimulatorMetrics(BatchScheduler scheduler, IntSupplier running, int kvCacheTokens) {
        this.running = running;
        this.scheduler = scheduler;
        this.kvCacheTokens = kvCacheTokens;
    }

    void answered(ParsedRequest request, Generation ended) {
        requests++;
        queueNanos += ended.queueNanos();
        prefillNanos += ended.prefillNanos();
        decodeNanos += ended.decodeNanos();
        inputTokens += request.promptTokens();
        outputTokens += request.outputTokens();
        queriedTokens += request.cachedTokens() < 0 ? 0 : request.promptTokens();
        cachedTokens += Math.max(0, request.cachedTokens());
    }

    String page() {
        return line("num_requests_running", running.getAsInt())
                + line("num_requests_waiting", scheduler.waiting())
                + (kvCacheTokens == 0
                        ? ""
                        : line("kv_cache_usage_perc", scheduler.heldTokens() / (double) kvCacheTokens))
                + line("prompt_tokens_total", (double) inputTokens)
                + line("generation_tokens_total", (double) outputTokens)
                + line("prefix_cache_queries_total", (double) queriedTokens)
                + line("prefix_cache_hits_total", (double) cachedTokens)
                + line("generation_tokens_created", startedAtSeconds)
                + histogram("request_queue_time_seconds", queueNanos)
                + histogram("request_prefill_time_seconds", prefillNanos)
                + histogram("request_decode_time_seconds", decodeNanos)
                + histogram("time_to_first_token_seconds", queueNanos + prefillNanos)
                + histogram("e2e_request_latency_seconds", queueNanos + prefillNanos + decodeNanos);
    }

    /** The histograms have only the bucket that holds everything, which is enough for their means. */
    private String histogram(String name, long sumNanos) {
        return """
            # TYPE vllm:%1$s histogram
            vllm:%1$s_bucket{engine="simulated",le="+Inf"} %2$s
            vllm:%1$s_count{engine="simulated"} %2$s
            vllm:%1$s_sum{engine="simulated"} %3$s
            """.formatted(name, Long.toString(requests), Text.plain(sumNanos / 1e9));
    }

    private static String line(String name, double value) {
        String type = name.endsWith("_total") ? "counter" : "gauge";
        return "# TYPE vllm:" + name + " " + type + "\nvllm:" + name + "{engine=\"simulated\"} " + Text.plain(value)
                + "\n";
    }
}
