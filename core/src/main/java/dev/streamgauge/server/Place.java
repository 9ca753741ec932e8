package dev.streamgauge.server;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where an engine's program is. Immutable; users do not extend this. */
public abstract class Place {
    private static final Place ON_PATH = new Program(null);

    Place() {}

    /** The default: the engine's usual program, on the PATH. */
    public static Place onPath() {
        return ON_PATH;
    }

    /** This file, in place of the engine's usual program. */
    public static Place program(Path executable) {
        return new Program(requireNonNull(executable, "executable"));
    }

    /** A cached Python environment that uv makes from these requirements, such as {@code vllm==0.8.3}. */
    public static UvEnvironment uv(String... requirements) {
        return new UvEnvironment(List.of(requirements));
    }

    /** In a container of this image, run by {@code docker}. */
    public static Container docker(String image) {
        return new Container("docker", image);
    }

    /** In a container of this image, run by {@code podman}. */
    public static Container podman(String image) {
        return new Container("podman", image);
    }

    /** Rewrites the launch to run here; {@code uniqueName} is for what needs a name. It must do no work. */
    abstract void wrap(Launch launch, String uniqueName);

    /** Does the wrapped launch's setup if it has not been done, and returns what to record about this place. */
    Map<String, String> prepare(Launch launch, Steps steps) throws IOException {
        return Map.of();
    }

    /** The version of a package, if the place pins it. */
    Optional<String> pinnedVersion(String packageName) {
        return Optional.empty();
    }

    /** Runs a command to its end under supervision, and returns its output. */
    interface Steps {
        String run(List<String> command) throws IOException;
    }

    private static final class Program extends Place {
        private final @Nullable Path executable;

        Program(@Nullable Path executable) {
            this.executable = executable;
        }

        @Override
        void wrap(Launch launch, String uniqueName) {
            if (executable != null) {
                // A tool that goes with an engine, such as lm_eval with vLLM, is installed beside it.
                boolean beside = launch.settings.engine instanceof Tool && !launch.settings.model.isEmpty();
                launch.program.set(
                        0,
                        (beside ? executable.resolveSibling(launch.program.get(0)) : executable)
                                .toAbsolutePath()
                                .toString());
            }
        }
    }
}
