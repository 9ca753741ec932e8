package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Text;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/** Counts the simulator's work, and formats its Prometheus page with vLLM's metric names. */
final class SimulatorMetrics {
    /** A reader tells servers apart by when they started, so no two engines may state the same microsecond. */
    private static final AtomicLong LAST_START_MICROS = new AtomicLong();

    private final BatchScheduler scheduler;
    private final IntSupplier running;
    private final int kvCacheTokens;
    private final double startedAtSeconds = LAST_START_MICROS.accumulateAndGet(
                    1000 * System.currentTimeMillis() + ProcessHandle.current().pid() % 1000,
                    (last, now) -> Math.max(last + 1, now))
            / 1e6;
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

    void answered(ParsedRequest request, int tokensWritten, long inQueue, long inPrefill, long inDecode) {
        requests++;
        queueNanos += inQueue;
        prefillNanos += inPrefill;
        decodeNanos += inDecode;
        inputTokens += request.promptTokens();
        outputTokens += tokensWritten;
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
