package dev.streamgauge.bench;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.monitor.TorchProfiling;
import dev.streamgauge.internal.monitor.WrappedProfiling;
import dev.streamgauge.load.Observer;
import dev.streamgauge.spi.WrappingProfiler;
import dev.streamgauge.workload.Workload;
import java.time.Duration;

/**
 * Records what a server does, in a fork of its own that comes after the measured ones and stays out of the scores.
 * Immutable. See also {@code Rocm.profiler}.
 */
public final class Profiler extends SpecHolder<ProfilerSpec> {
    private Profiler(ProfilerSpec spec) {
        super(spec);
    }

    /** The torch profiler of vLLM or SGLang, on for the profiled requests only. */
    public static Profiler torch() {
        return new Profiler(new ProfilerSpec(new TorchProfiling(false)));
    }

    /** Also records Python stacks, which makes traces many times larger and slower to write. */
    public static Profiler torchWithStacks() {
        return new Profiler(new ProfilerSpec(new TorchProfiling(true)));
    }

    /** A profiler of your own, whose command goes in front of the engine's. */
    public static Profiler wrapping(WrappingProfiler profiler) {
        return new Profiler(new ProfilerSpec(new WrappedProfiling(Checks.notNull("profiler", profiler))));
    }

    /**
     * Sets the workload to profile. The default sends as many requests as the point's concurrency limit (8 if it has none), each with at
     * most 32 output tokens.
     */
    public Profiler workload(Workload profiled) {
        return new Profiler(new ProfilerSpec(
                spec().method(), Specs.of(Checks.notNull("workload", profiled)), spec().stopTimeout()));
    }

    /** How long the server has to write its traces. The default is 30 minutes. */
    public Profiler stopTimeout(Duration limit) {
        return new Profiler(
                new ProfilerSpec(spec().method(), spec().workload(), Checks.positive("stopTimeout", limit)));
    }

    /**
     * Returns an observer that profiles one run on a server that was started with its profiler enabled. That run's metrics include the
     * profiler's overhead.
     */
    public Observer observer() {
        return spec().window()
                .orElseThrow(() ->
                        new UnsupportedOperationException(this + " must start the server itself; give it to a Runner"));
    }

    /** Its name, such as {@code torch}. */
    @Override
    public String toString() {
        return spec().toString();
    }
}
