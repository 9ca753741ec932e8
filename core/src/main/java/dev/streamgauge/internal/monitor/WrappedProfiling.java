package dev.streamgauge.internal.monitor;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.spi.WrappingProfiler;
import java.nio.file.Path;
import java.util.List;

/** Puts a profiler's command in front of the engine's, and gives the engine's workers time to write their files as they exit. */
public record WrappedProfiling(WrappingProfiler profiler) implements Profiling {
    @Override
    public String name() {
        return Checks.matching("the profiler's name", profiler.name(), "\\w[\\w.-]*", "one that can name a folder");
    }

    @Override
    public LaunchSpec enable(LaunchSpec launch, Path folder) {
        return launch.withWrapper(List.copyOf(profiler.command(folder))).withFlushesOnExit(true);
    }
}
