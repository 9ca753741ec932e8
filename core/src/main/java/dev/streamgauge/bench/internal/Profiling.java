package dev.streamgauge.bench.internal;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.Friend;
import dev.streamgauge.load.Observer;
import dev.streamgauge.server.internal.LaunchSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What one kind of {@link Profiler} does to a launch and to a run. */
public interface Profiling {
    Friend<Access> ACCESS = new Friend<>(Profiler.class);

    /** The way between a profiler and its workings. */
    interface Access {
        Profiler wrap(Profiling profiling);

        /** Changes the settings so that traces go to the folder, and returns any flags that an offline benchmark needs too. */
        List<String> enable(Profiler profiler, LaunchSettings settings, Path folder);
    }

    /** Fit to name a folder. */
    String name();

    /** Throws an {@link IllegalArgumentException} if it cannot profile this engine. */
    void enable(LaunchSettings settings, Path folder);

    default List<String> offlineFlags() {
        return List.of();
    }

    /** Starts and stops it around a run, unless it follows the whole process. */
    default Optional<Observer> window(Duration stopTimeout) {
        return Optional.empty();
    }
}
