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
     * Usually {@code /metrics}. For TensorRT-LLM use {@code /prometheus/metrics}, since reading its other page drains
     * it.
     */
    public static Observer at(String route) {
        return new MetricsMonitor(route);
    }
}
