package dev.streamgauge.toolkit.internal;

import dev.streamgauge.bench.Profiler;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.Place;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Parses the values of {@code --place}, {@code --image} and {@code --profiler}, for commands and recipes. */
public final class LaunchFlags {
    private LaunchFlags() {}

    public static Profiler profiler(String name) {
        return switch (SettingValues.oneOf("--profiler", name, "torch", "torch-stacks", "rocprofv3")) {
            case "torch" -> Profiler.torch();
            case "torch-stacks" -> Profiler.torchWithStacks();
            default -> Rocm.profiler();
        };
    }

    /** Returns the place in which a server runs. An image with no place means Docker. */
    public static Place place(@Nullable String place, @Nullable String image) {
        String[] parts = Objects.requireNonNullElse(place, image == null ? "path" : "docker")
                .split(":", 2);
        if (parts.length == 2 && parts[0].matches("uv|program") && !parts[1].isBlank()) {
            return parts[0].equals("uv") ? Place.uv(parts[1].strip().split("\\s+")) : Place.program(Path.of(parts[1]));
        }
        if (parts.length == 2 || !parts[0].matches("path|docker|podman")) {
            throw SettingValues.bad(
                    "--place", String.join(":", parts), "use path, docker, podman, uv:REQUIREMENT or program:FILE");
        }
        if (parts[0].equals("path")) {
            return Place.onPath();
        }
        if (image == null) {
            throw SettingValues.bad("--place", parts[0], "no image is named, so add --image");
        }
        return parts[0].equals("docker") ? Place.docker(image) : Place.podman(image);
    }

    public static void requireContainerFor(@Nullable String place, @Nullable String image) {
        if (image != null && place != null && !place.matches("docker|podman")) {
            throw SettingValues.bad(
                    "--place", place, "--image needs a container; use docker or podman, or leave one of them out");
        }
    }
}
