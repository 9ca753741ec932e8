package dev.streamgauge.server.internal;

import dev.streamgauge.internal.Friend;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What profilers, recipes and offline benchmarks need of our own launchers. */
public interface Launchers {
    Friend<Launchers> ACCESS = new Friend<>(EngineLauncher.class);

    static Launchers get() {
        return ACCESS.get();
    }

    /** A copy, which the caller may change; empty for a launcher that is not an engine's. */
    Optional<LaunchSettings> settingsOf(Launcher launcher);

    Launcher launcherFor(LaunchSettings settings);

    /** Empty if there is no platform, or no tool to ask. */
    Optional<List<Gpu>> visibleGpus(LaunchSettings settings);

    /**
     * Runs a program that is not a server, with a server's checks and supervision.
     *
     * @throws LaunchException if it cannot be started
     */
    Finished runToEnd(LaunchSettings settings, Duration timeout);

    /**
     * A program's end.
     *
     * @param usage its wall time, CPU time and peak memory, with what ran and what was found on the way
     * @param problem null if it exited with 0
     */
    record Finished(Summary usage, Path log, @Nullable String problem) {}
}
