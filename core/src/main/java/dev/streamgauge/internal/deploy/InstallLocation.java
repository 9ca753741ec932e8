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

/** Where an engine's program is, and what it takes to run it there. A {@code Place} holds one. */
public interface InstallLocation {

    /** Rewrites the launch to run here, and does no work. {@code uniqueName} is for what needs a name. */
    void wrap(LaunchBuilder launch, @Nullable GpuPlatform platform, String uniqueName);

    /** Does the wrapped launch's setup if it has not been done, and returns what to record about this place. */
    default Map<String, String> prepare(LaunchBuilder launch, Steps steps) throws IOException {
        return Map.of();
    }

    /** The values of {@link ServerSettings} that choose this place. */
    Settings planned();

    /** The version of a package, if the place pins it. */
    default Optional<String> pinnedVersion(String packageName) {
        return Optional.empty();
    }

    /** Runs a command to its end under supervision, and returns its output. */
    interface Steps {
        String run(List<String> command) throws IOException;
    }

    /** On this machine: in this file, or else on the PATH. */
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
