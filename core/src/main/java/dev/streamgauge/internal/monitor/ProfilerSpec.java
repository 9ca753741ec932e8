package dev.streamgauge.internal.monitor;

import static dev.streamgauge.internal.plan.ServerSettings.STOP_GRACE;
import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.WARMUPS;

import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.load.Observer;
import dev.streamgauge.server.Launcher;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of a {@code Profiler}. Sweeps use it to enable the profiler in a launch and to choose the workload
 * of the profiled run.
 *
 * @param workload the workload to profile; null for one concurrent batch of the point's own requests
 * @param stopTimeout how long the server has to write its traces
 */
public record ProfilerSpec(Profiling method, @Nullable WorkloadSpec workload, Duration stopTimeout) {
    /** Traces are large and slow to write, so a profiled run is kept to this size. */
    public static final int PROFILED_REQUESTS = 8;

    public static final int PROFILED_OUTPUT_TOKENS = 32;

    public ProfilerSpec(Profiling method) {
        this(method, null, Duration.ofMinutes(30));
    }

    public Optional<Observer> window() {
        return method.window(stopTimeout);
    }

    /** Returns the launch of a server whose traces go to the folder. The launcher is null for a server that is already running. */
    public LaunchSpec enable(@Nullable Launcher launcher, Path folder) {
        LaunchSpec launch = Launchers.specOf(launcher)
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                "The profiler " + this + " needs a single engine that"
                                        + " Streamgauge starts, such as vLLM, and not a fleet or a URL; leave the profiler out, or run only the points that have such an engine"));
        return enable(launch, folder);
    }

    /** Changes a launch so that its traces go to the folder. */
    public LaunchSpec enable(LaunchSpec launch, Path folder) {
        LaunchSpec enabled = method.enable(launch, folder).plusMount(folder);
        return enabled.flushesOnExit()
                ? enabled.with(STOP_GRACE, Collections.max(List.of(enabled.get(STOP_GRACE), stopTimeout)))
                : enabled;
    }

    public WorkloadSpec workloadFor(WorkloadSpec measured) {
        return workload != null ? workload : measured.changed(ProfilerSpec::oneBatch);
    }

    private static WorkloadPart oneBatch(WorkloadPart measured) {
        int batchSize = Math.min(
                measured.maxConcurrency() > 0 ? measured.maxConcurrency() : PROFILED_REQUESTS,
                measured.count().orElse(Integer.MAX_VALUE));
        int tokens = Math.min(
                PROFILED_OUTPUT_TOKENS,
                measured.dataset().lengths().map(DatasetSpec.Lengths::maxOutput).orElse(Integer.MAX_VALUE));
        return measured.withArrivals(Arrivals.UNLIMITED)
                .with(MAX_CONCURRENCY, batchSize)
                .with(REQUESTS, batchSize)
                .with(WARMUPS, 0)
                .withBodyField(Protocols.of(measured).lengthField(), tokens);
    }

    @Override
    public String toString() {
        return method.name();
    }
}
