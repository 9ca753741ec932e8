package dev.streamgauge.internal.monitor;

import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.load.Observer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Defines how one kind of profiler changes a server's launch, and how it is started and stopped around a run. A
 * {@link ProfilerSpec} holds one implementation.
 */
public interface Profiling {

    /** Returns the profiler's name, which must be usable as a folder name. */
    String name();

    /**
     * Returns a launch that writes traces to the folder. Throws an {@link IllegalArgumentException} if this profiler
     * does not support the engine.
     */
    LaunchSpec enable(LaunchSpec launch, Path folder);

    /** Returns the extra flags for an offline benchmark, where the profiler cannot be started over HTTP. */
    default List<String> offlineFlags() {
        return List.of();
    }

    /**
     * Returns an observer that starts and stops the profiler around a run, or nothing if the profiler traces the
     * process's whole life.
     */
    default Optional<Observer> window(Duration stopTimeout) {
        return Optional.empty();
    }
}
