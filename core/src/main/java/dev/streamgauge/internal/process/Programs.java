package dev.streamgauge.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds executables on a PATH, and runs short commands such as {@code nvidia-smi} for their output. Servers and other
 * long-running programs are started by {@link ProcessTree}.
 */
public final class Programs {
    private static final Duration TOOL_TIMEOUT = Duration.ofSeconds(60);

    private Programs() {}

    /** Looks on the given PATH; {@link ProcessBuilder} would use this JVM's. */
    public static Optional<Path> find(String program, Map<String, String> environment) {
        Stream<Path> candidates = program.contains("/")
                ? Stream.of(Path.of(program))
                : Arrays.stream(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                        .filter(folder -> !folder.isEmpty())
                        .map(folder -> Path.of(folder, program));
        return candidates
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .map(Path::toAbsolutePath)
                .findFirst();
    }

    /** Returns a file's size and modification time, which change when another version is installed over it. */
    public static String stamp(File file) {
        return file.length() + " bytes, " + Instant.ofEpochMilli(file.lastModified());
    }

    public static String howToInstall(String program) {
        return switch (program.replaceFirst(".*/", "")) {
            case "rocprofv3" -> "Install ROCm's rocprofiler-sdk package, and put /opt/rocm/bin on the PATH";
            case "lm_eval" ->
                "Install it with pip install 'lm_eval[api]' (beside the engine, if it is to load the model itself), or say where it is: accuracy.program in a recipe, or in(Place...) in Java";
            default -> "Install it, or say where it is: --place on the command line, or in(Place...) in Java";
        };
    }

    /** Runs a tool that starts no other process, and returns its standard output. */
    public static String output(Map<String, String> environment, String... command) throws IOException {
        return output(environment, TOOL_TIMEOUT, command);
    }

    public static String output(Map<String, String> environment, Duration timeout, String... command)
            throws IOException {
        Path program =
                find(command[0], environment).orElseThrow(() -> new IOException(command[0] + " is not on the PATH"));
        Path out = Files.createTempFile("streamgauge", ".out");
        Path err = Files.createTempFile("streamgauge", ".err");
        ProcessBuilder builder = builder(program, List.of(command), environment);
        try {
            Process process = builder.redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            process.getOutputStream().close();
            if (!Waits.until(() -> !process.isAlive(), timeout)) {
                process.destroyForcibly();
                throw new IOException(command[0] + " did not answer in " + Text.time(timeout.toNanos()));
            }
            if (process.exitValue() != 0) {
                throw new IOException(command[0] + " exited with " + process.exitValue() + ": "
                        + Text.oneLine(InputFiles.text(err, UTF_8) + " " + InputFiles.text(out, UTF_8), 300));
            }
            return InputFiles.text(out, UTF_8);
        } finally {
            Files.deleteIfExists(out);
            Files.deleteIfExists(err);
        }
    }

    /** Returns a builder that runs the command with {@code program} as its executable and with only these variables. */
    static ProcessBuilder builder(Path program, List<String> command, Map<String, String> environment) {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        builder.command().set(0, program.toString());
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }

    /**
     * Puts {@code setsid} before the command, if it is installed. A new session also keeps Ctrl-C at the terminal from
     * reaching the process before results are saved.
     */
    static List<String> inOwnSession(List<String> command) {
        return Stream.concat(Programs.find("setsid", System.getenv()).map(Path::toString).stream(), command.stream())
                .toList();
    }
}
