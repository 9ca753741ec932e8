package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.FallbackSave;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Verdicts;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOSupplier;

/**
 * Gives a command its output streams, its environment variables and the Ctrl-C signal. Results go to {@code out}, and
 * all other messages go to {@code err}.
 */
final class Terminal {

    private final PrintStream out;
    private final PrintStream err;
    private final Map<String, String> environment;
    private final boolean interactive;
    private final CompletableFuture<Boolean> interrupt = new CompletableFuture<>();
    private volatile boolean measuring;

    Terminal(PrintStream out, PrintStream err, Map<String, String> environment, boolean interactive) {
        this.out = out;
        this.err = err;
        this.environment = environment;
        this.interactive = interactive;
    }

    PrintStream out() {
        return out;
    }

    /** Prints a result on standard output, in UTF-8 whatever the locale. */
    void print(String result) {
        out.writeBytes(result.getBytes(UTF_8));
        out.flush();
    }

    /** Prints a progress or error message on standard error. */
    void tell(Object line) {
        err.println(line);
    }

    Map<String, String> environment() {
        return environment;
    }

    /** Turns Ctrl-C into an interrupt of this thread while the work lasts. */
    <T> T interruptibly(IOSupplier<T> work) throws IOException {
        startMeasuring();
        Thread worker = Thread.currentThread();
        CompletableFuture<?> forwarding = interrupt.thenRun(worker::interrupt);
        try {
            return work.get();
        } finally {
            forwarding.cancel(false);
            Thread.interrupted();
        }
    }

    PrintStream err() {
        return err;
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    /** Returns whether standard error is an interactive terminal. */
    boolean isInteractive() {
        return interactive;
    }

    /** Returns a future that completes on Ctrl-C or SIGTERM. */
    CompletableFuture<Boolean> interrupt() {
        return interrupt;
    }

    /** Records that there are now results to save, so that Ctrl-C waits for the command to finish. */
    void startMeasuring() {
        measuring = true;
    }

    boolean isMeasuring() {
        return measuring;
    }

    /** Returns false if the file could not be written, in which case a copy goes to the temporary folder. */
    boolean save(Path file, IOConsumer<Path> saver) {
        try {
            saver.accept(file);
            err.println("Saved " + file);
            return true;
        } catch (IOException e) {
            err.println("error: cannot write " + file + ": " + Text.reason(e));
        }
        try {
            err.println("Saved " + FallbackSave.inTemporaryFolder(saver) + " instead");
        } catch (IOException e) {
            err.println("error: cannot write in the temporary folder either: " + Text.reason(e));
        }
        return false;
    }

    /** Prints the verdicts on standard error, and returns the exit status that follows from them. */
    ExitStatus conclude(Verdicts verdicts) {
        verdicts.lines().forEach(this::tell);
        return ExitStatus.of(verdicts);
    }
}
