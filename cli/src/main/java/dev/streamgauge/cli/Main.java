package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs a command in this process's terminal, and lets it save its work on Ctrl-C. */
public final class Main {
    private static final Duration WAIT_WITH_NOTHING_TO_SAVE = Duration.ofSeconds(2);
    private static final Duration WAIT_FOR_SAVING = Duration.ofMinutes(5);

    private Main() {}

    public static void main(String[] args) {
        // Without this the JDK keeps the credentials in HTTPS_PROXY from the proxy, and no tokenizer can be downloaded.
        System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
        Terminal terminal = new Terminal(System.out, System.err, System.getenv(), isErrorStreamATerminal());
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(terminal, status), "streamgauge-interrupt"));
        try {
            status.complete(Commands.run(terminal, args));
        } finally {
            status.complete(ExitStatus.FAILED.code);
        }
        System.exit(status.join());
    }

    /** A signal would otherwise end the JVM with 130, before the result is printed. */
    private static void finish(Terminal terminal, CompletableFuture<Integer> status) {
        if (!status.isDone()) {
            terminal.interrupt().complete(true);
            Duration wait = terminal.isMeasuring() ? WAIT_FOR_SAVING : WAIT_WITH_NOTHING_TO_SAVE;
            int code = status.completeOnTimeout(ExitStatus.FAILED.code, wait.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            Runtime.getRuntime().halt(code);
        }
    }

    /** {@code System.console()} looks at standard input and output, which are often redirected when this is not. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isErrorStreamATerminal() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException notLinux) {
            return System.console() != null;
        }
    }
}
