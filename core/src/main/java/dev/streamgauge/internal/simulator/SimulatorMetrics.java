package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Text;

/** Counts the simulator's work, and formats its Prometheus page with vLLM's metric names. */
final class SimulatorMetrics {
    private final BatchScheduler scheduler;
    private final int kvCacheTokens;
    private long inputTokens;
    private long outputTokens;
    private long queriedTokens;
    private long cachedTokens;

    SimulatorMetrics(BatchScheduler scheduler, int kvCacheTokens) {
        this.scheduler = scheduler;
        this.kvCacheTokens = kvCacheTokens;
    }

    void answered(ParsedRequest request) {
        inputTokens += request.promptTokens();
        outputTokens += request.outputTokens();
        queriedTokens += request.cachedTokens() < 0 ? 0 : request.promptTokens();
        cachedTokens += Math.max(0, request.cachedTokens());
    }

    String page() {
        return line("num_requests_running", scheduler.running())
                + line("num_requests_waiting", scheduler.waiting())
                + (kvCacheTokens == 0
                        ? ""
                        : line("kv_cache_usage_perc", scheduler.heldTokens() / (double) kvCacheTokens))
                + line("prompt_tokens_total", (double) inputTokens)
                + line("generation_tokens_total", (double) outputTokens)
                + line("prefix_cache_queries_total", (double) queriedTokens)
                + line("prefix_cache_hits_total", (double) cachedTokens);
    }

    private static String line(String name, double value) {
        String type = name.endsWith("_total") ? "counter" : "gauge";
        return "# TYPE vllm:" + name + " " + type + "\nvllm:" + name + "{engine=\"simulated\"} " + Text.plain(value)
                + "\n";
    }
}
