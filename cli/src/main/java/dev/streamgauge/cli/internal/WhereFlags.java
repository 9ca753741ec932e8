package dev.streamgauge.cli.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Holds the flags that say where an engine runs, on which GPUs and with which environment variables. */
public final class WhereFlags {
    @Option(
            names = "--place",
            paramLabel = "PLACE",
            description = "path, docker, podman, uv:REQUIREMENT or program:FILE.")
    public @Nullable String place;

    @Option(names = "--image", description = "Run the engine in this container image.")
    public @Nullable String image;

    @Option(names = "--devices", split = ",", paramLabel = "N", description = "The GPUs to use, such as 4,5,6,7.")
    public List<Integer> devices = new ArrayList<>();

    @Option(
            names = "--env",
            paramLabel = "NAME=VALUE",
            description = "Set a variable for the engine, and for a script; 1 to 9 are its arguments.")
    public List<String> variables = new ArrayList<>();
}
