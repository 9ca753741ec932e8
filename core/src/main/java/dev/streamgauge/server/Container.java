package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.engine.Arguments;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs an engine in a Docker or Podman container on the host's network, with the platform's GPU flags. A local model,
 * the files that Streamgauge writes and the Hugging Face cache are mounted. Of this JVM's variables, only
 * {@code HF_TOKEN} and a few other Hub and proxy variables are passed in. Immutable.
 */
public final class Container extends Place {

    private final ContainerLocation location;

    Container(ContainerLocation location) {
        super(location);
        this.location = location;
    }

    /** Mounts a path at the same place inside. */
    public Container mount(Path path) {
        Checks.notNull("path", path);
        return mount(path, path.toAbsolutePath().toString());
    }

    /** Shows a path of the host at that path in the container. */
    public Container mount(Path path, String pathInside) {
        Checks.notNull("path", path);
        Checks.notNull("pathInside", pathInside);
        return runArgs("-v", ContainerLocation.volume(path, pathInside));
    }

    /** More arguments for {@code docker run}, placed before the image. */
    public Container runArgs(String... arguments) {
        Checks.notNull("arguments", arguments);
        if (new Arguments(List.of(arguments)).has("--name", "-d", "--detach")) {
            throw new IllegalArgumentException(
                    "runArgs has --name or --detach, but the container must be ours to watch and stop; leave them out");
        }
        return new Container(new ContainerLocation(
                location.runtime(), location.image(), Copies.joined(location.runArguments(), List.of(arguments))));
    }
}
