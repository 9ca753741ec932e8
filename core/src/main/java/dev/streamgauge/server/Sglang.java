package dev.streamgauge.server;

import static dev.streamgauge.internal.plan.ServerSettings.VERSION;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.SglangEngine;

/** Starts SGLang as {@code python3 -m sglang.launch_server}, which old and new releases both take. */
public final class Sglang extends EngineLauncher<Sglang> {
    private Sglang(LaunchSpec spec) {
        super(spec, Sglang::new);
    }

    /** A name on the Hugging Face Hub, or a path. */
    public static Sglang serve(String model) {
        return new Sglang(LaunchSpec.of(new SglangEngine(), Checks.notBlank("model", model)));
    }

    /** {@code --tensor-parallel-size}: the GPUs that share each layer. */
    public Sglang tensorParallelSize(int gpus) {
        return flag("--tensor-parallel-size", Checks.atLeast("tensorParallelSize", gpus, 1));
    }

    /** {@code --data-parallel-size}. */
    public Sglang dataParallelSize(int replicas) {
        return flag("--data-parallel-size", Checks.atLeast("dataParallelSize", replicas, 1));
    }

    /** {@code --ep-size}: the GPUs that the experts are spread over. */
    public Sglang expertParallelSize(int gpus) {
        return flag("--ep-size", Checks.atLeast("expertParallelSize", gpus, 1));
    }

    /** {@code --context-length}: a request's input and output together. */
    public Sglang contextLength(int tokens) {
        return flag("--context-length", Checks.atLeast("contextLength", tokens, 1));
    }

    /** {@code --mem-fraction-static}: GPU memory for weights and the KV cache, above 0 and at most 1. */
    public Sglang memFractionStatic(double share) {
        return flag("--mem-fraction-static", share("memFractionStatic", share));
    }

    /** {@code --max-running-requests}; the rest wait in the server's queue. */
    public Sglang maxRunningRequests(int requests) {
        return flag("--max-running-requests", Checks.atLeast("maxRunningRequests", requests, 1));
    }

    /** Turns the prefix cache on or off. SGLang calls it the radix cache. */
    public Sglang prefixCaching(boolean on) {
        return on
                ? with(spec().editingFlags(flags -> flags.remove("--disable-radix-cache")))
                : flag("--disable-radix-cache");
    }

    /** {@code --enable-metrics}: turns on its Prometheus page, which every launch does anyway. */
    public Sglang metrics() {
        return flag("--enable-metrics");
    }

    /** {@code --trust-remote-code}: lets the engine run code that comes with the model. */
    public Sglang trustRemoteCode() {
        return flag("--trust-remote-code");
    }

    /** States the version to spell settings for, such as {@code 0.5.9}, so that SGLang is not asked. */
    public Sglang version(String version) {
        return with(spec().with(VERSION, spec().engine().checkVersion(version)));
    }
}
