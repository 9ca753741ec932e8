package dev.streamgauge.toolkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A command's surroundings: results go to {@code out}, and everything else to {@code err}. */
public final class Terminal {
    public static final int SUCCEEDED = 0;
    /** The work ran and failed. */
    public static final int FAILED = 1;
    /** A bad call or a bad file. */
    public static final int BAD_CALL = 2;

    private final PrintStream out;
    private final PrintStream err;
    private final Map<String, String> environment;
    private final boolean interactive;
    private final CompletableFuture<Boolean> interrupt = new CompletableFuture<>();
    private volatile boolean measuring;

    public Terminal(PrintStream out, PrintStream err, Map<String, String> environment, boolean interactive) {
        this.out = out;
        this.err = err;
        this.environment = environment;
        this.interactive = interactive;
    }

    public PrintStream out() {
        return out;
    }

    /** In UTF-8, whatever the locale. */
    public void print(String result) {
        out.writeBytes(result.getBytes(UTF_8));
        out.flush();
    }

    public Map<String, String> environment() {
        return environment;
    }

    /** Work that an interrupt of its thread ends with what it has. */
    public interface Work<T> {
        T call() throws IOException;
    }

    /** Turns Ctrl-C into an interrupt of this thread while the work lasts. */
    public <T> T interruptibly(Work<T> work) throws IOException {
        startMeasuring();
        Thread worker = Thread.currentThread();
        CompletableFuture<?> forwarding = interrupt.thenRun(worker::interrupt);
        try {
            return work.call();
        } finally {
            forwarding.cancel(false);
            Thread.interrupted();
        }
    }

    public PrintStream err() {
        return err;
    }

    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    /** Whether a person is watching {@code err}. */
    public boolean isInteractive() {
        return interactive;
    }

    /** Completed on Ctrl-C or SIGTERM. */
    public CompletableFuture<Boolean> interrupt() {
        return interrupt;
    }

    /** From now on there is something to save, so an interrupt must wait for the command. */
    public void startMeasuring() {
        measuring = true;
    }

    public boolean isMeasuring() {
        return measuring;
    }
}
