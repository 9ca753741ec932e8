package dev.streamgauge.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Waits;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Runs a shell script that stops the server if this JVM dies, which a shutdown hook cannot guarantee. The script runs
 * outside the server's session, and {@link ProcessTree} tells it which processes and container to watch.
 */
final class Watchdog implements AutoCloseable {
    private final Process shell;
    private final PrintStream pipe;

    Watchdog(Map<String, String> environment, String marker) throws IOException {
        String script = InputFiles.resource(Watchdog.class, "watchdog.sh");
        ProcessBuilder builder = new ProcessBuilder(
                Programs.inOwnSession(List.of("/bin/sh", "-c", script, "streamgauge-watchdog", marker)));
        // The script needs the server's variables to reach Docker's daemon, but this JVM's PATH for grep and sleep.
        environment.forEach((name, value) -> builder.environment()
                .put(name, name.equals("PATH") ? System.getenv().getOrDefault(name, value) : value));
        shell = builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        pipe = new PrintStream(shell.getOutputStream(), true, UTF_8);
    }

    long pid() {
        return shell.pid();
    }

    void watchProcess(long pid, long startTicks) {
        pipe.println("process " + pid + " " + startTicks);
    }

    void watchContainer(String name, Path runtime) {
        pipe.println("container " + name + " " + runtime);
    }

    /** Tells the watchdog to exit. Call this method after the server has been stopped normally. */
    @Override
    public void close() {
        pipe.println("dismissed");
        pipe.close();
        Waits.until(() -> !shell.isAlive(), Duration.ofSeconds(5));
    }
}
