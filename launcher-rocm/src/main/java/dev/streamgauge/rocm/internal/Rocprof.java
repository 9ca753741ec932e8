package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.WrappingProfiler;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the whole engine under rocprofv3, on behalf of {@code Rocm.profiler}. The flag {@code --output-config} is never
 * passed, because it writes every environment variable to a file.
 */
public record Rocprof(List<String> flags) implements WrappingProfiler {
    public Rocprof {
        if (flags.stream().anyMatch(flag -> flag.matches("(?s)(--output[-_](config|directory|file)|-[do])(=.*)?"))) {
            throw new IllegalArgumentException(
                    "the rocprofv3 flags are " + flags
                            + "; leave out those that name its output, and --output-config, which would write every variable to a file");
        }
    }

    @Override
    public String name() {
        return flags.isEmpty() ? "rocprofv3" : "rocprofv3-" + Integer.toHexString(flags.hashCode());
    }

    /** From ROCm 7 the default output is SQLite. Each worker writes files of its own as it exits. */
    @Override
    public List<String> command(Path folder) {
        List<String> command =
                new ArrayList<>(List.of("rocprofv3", "--kernel-trace", "--stats", "--output-format", "csv"));
        command.addAll(flags);
        command.addAll(List.of("-d", folder.toString(), "-o", "%pid%", "--"));
        return command;
    }
}
