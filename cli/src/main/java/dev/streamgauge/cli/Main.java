package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The entry point of the {@code streamgauge} command. It gives a command time to save its results on Ctrl-C. */
public final class Main {
    private static final Duration WAIT_WITH_NOTHING_TO_SAVE = Duration.ofSeconds(2);
    private static final Duration WAIT_FOR_SAVING = Duration.ofMinutes(5);

    private Main() {}

    public static void main(String[] args) {
        Host.markJvmAsOwn();
        // Without this the JDK does not send the credentials in HTTPS_PROXY, so tokenizer downloads fail.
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

    /** Interrupts the command and waits for it. A signal would otherwise end the JVM before the result is printed. */
    private static void finish(Terminal terminal, CompletableFuture<Integer> status) {
        if (!status.isDone()) {
            terminal.interrupt().complete(true);
            Duration wait = terminal.isMeasuring() ? WAIT_FOR_SAVING : WAIT_WITH_NOTHING_TO_SAVE;
            int code = status.completeOnTimeout(ExitStatus.FAILED.code, wait.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            Runtime.getRuntime().halt(code);
        }
    }

    /**
     * Checks standard error itself where possible. {@code System.console()} looks at standard input and output, which
     * are often redirected when standard error is not.
     */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isErrorStreamATerminal() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException notLinux) {
            return System.console() != null;
        }
    }
}
