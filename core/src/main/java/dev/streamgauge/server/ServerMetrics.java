package dev.streamgauge.server;

import dev.streamgauge.internal.observer.MetricsMonitor;
import dev.streamgauge.load.Observer;

/**
 * Reads a server's Prometheus page before, during and after a run: queue depth, KV cache use, prefix-cache hits,
 * preemptions, speculative acceptance and token counts. Launched servers have this already; for another, add it with
 * {@code LoadTest.observe}. It knows the names that vLLM, SGLang, TensorRT-LLM and llama.cpp use.
 */
public final class ServerMetrics {
    private ServerMetrics() {}

    /**
     * Returns an observer that reads this route, which is usually {@code /metrics}. For TensorRT-LLM use
     * {@code /prometheus/metrics}, because reading its {@code /metrics} drains the engine's statistics.
     */
    public static Observer at(String route) {
        return new MetricsMonitor(route);
    }
}
