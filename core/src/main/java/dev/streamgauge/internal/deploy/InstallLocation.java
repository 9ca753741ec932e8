package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.PROGRAM;

import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.spi.GpuPlatform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says where an engine is installed, installs it there if need be, and rewrites a launch to run there. The public class
 * {@code Place} wraps an install location.
 */
public interface InstallLocation {

    /**
     * Rewrites the launch to run in this location, without starting or installing anything. {@code uniqueName} names
     * any resource that the launch creates, such as a container.
     */
    void wrap(LaunchBuilder launch, @Nullable GpuPlatform platform, String uniqueName);

    /** Runs the wrapped launch's setup unless it has already run, and returns metadata about the installation. */
    default Map<String, String> prepare(LaunchBuilder launch, CommandRunner runner) throws IOException {
        return Map.of();
    }

    /** Returns the values of {@link ServerSettings} that select this location. */
    Settings planned();

    /** Returns the version of a package, if this location pins it. */
    default Optional<String> pinnedVersion(String packageName) {
        return Optional.empty();
    }

    /** Whether the launch's GPUs are this machine's, and so can be checked and sampled. */
    default boolean isOnThisMachine() {
        return true;
    }

    /** Runs a setup command to completion under supervision, and returns its output. */
    interface CommandRunner {
        String run(List<String> command) throws IOException;
    }

    /** Runs an engine that is installed on this machine: the given executable, or the one on the PATH if it is null. */
    record Installed(@Nullable Path executable) implements InstallLocation {
        public static final Installed ON_PATH = new Installed(null);

        @Override
        public Settings planned() {
            return executable == null ? Settings.NONE : Settings.of(PROGRAM, executable.toString());
        }

        @Override
        public void wrap(LaunchBuilder launch, @Nullable GpuPlatform platform, String uniqueName) {
            if (executable != null) {
                // A tool that goes with an engine, such as lm_eval with vLLM, is installed beside it.
                boolean beside = launch.engine.isTool() && !launch.givenModel.isEmpty();
                Path program = beside ? executable.resolveSibling(launch.program.get(0)) : executable;
                launch.program.set(0, program.toAbsolutePath().toString());
            }
        }
    }
}
