package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.UvLocation;
import java.nio.file.Path;
import java.util.List;

/**
 * Says where an engine is installed: on this machine, in a uv environment or in a container. Pass a place to
 * {@link EngineLauncher#in}. It is immutable, and users do not extend it.
 */
public abstract class Place extends SpecHolder<InstallLocation> {
    private static final Place ON_PATH = new Program(InstallLocation.Installed.ON_PATH);

    Place(InstallLocation location) {
        super(location);
    }

    /** The default: the engine's usual program, on the PATH. */
    public static Place onPath() {
        return ON_PATH;
    }

    /** This file, in place of the engine's usual program. */
    public static Place program(Path executable) {
        return new Program(new InstallLocation.Installed(Checks.notNull("executable", executable)));
    }

    /** A cached Python environment that uv makes from these requirements, such as {@code vllm==0.17.0}. */
    public static UvEnvironment uv(String... requirements) {
        Checks.notNull("requirements", requirements);
        return new UvEnvironment(new UvLocation(List.of(requirements), List.of(), List.of()));
    }

    /** In a container of this image, run by {@code docker}. */
    public static Container docker(String image) {
        return new Container(new ContainerLocation("docker", image, List.of()));
    }

    /** In a container of this image, run by {@code podman}. */
    public static Container podman(String image) {
        return new Container(new ContainerLocation("podman", image, List.of()));
    }

    private static final class Program extends Place {
        Program(InstallLocation.Installed location) {
            super(location);
        }
    }
}
