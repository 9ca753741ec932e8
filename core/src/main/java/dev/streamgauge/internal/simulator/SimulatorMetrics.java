package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Text;

/** The simulator's Prometheus page, under vLLM's names. */
final class SimulatorMetrics {
    private final BatchScheduler batches;
    private final int kvCacheTokens;
    private long inputTokens;
    private long outputTokens;
    private long queriedTokens;
    private long cachedTokens;

    SimulatorMetrics(BatchScheduler batches, int kvCacheTokens) {
        this.batches = batches;
        this.kvCacheTokens = kvCacheTokens;
    }

    void answered(ParsedRequest order) {
        inputTokens += order.promptTokens();
        outputTokens += order.outputTokens();
        queriedTokens += order.cachedTokens() < 0 ? 0 : order.promptTokens();
        cachedTokens += Math.max(0, order.cachedTokens());
    }

    String page() {
        return line("num_requests_running", batches.running())
                + line("num_requests_waiting", batches.waiting())
                + (kvCacheTokens == 0 ? "" : line("kv_cache_usage_perc", batches.heldTokens() / (double) kvCacheTokens))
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
