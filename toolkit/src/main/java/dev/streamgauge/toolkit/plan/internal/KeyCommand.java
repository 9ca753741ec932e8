package dev.streamgauge.toolkit.plan.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Gets an API key from a shell command. Neither the command nor what it prints is ever shown or written, since both may hold secrets. */
record KeyCommand(String command) implements Supplier<String> {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final int MAX_BYTES = 64 << 10;

    @Override
    public String get() {
        Process process = Uncheck.get(() -> new ProcessBuilder("sh", "-c", command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start());
        CompletableFuture<byte[]> stdout = CompletableFuture.supplyAsync(
                () -> Uncheck.get(() -> process.getInputStream().readNBytes(MAX_BYTES)),
                work -> Threads.start("streamgauge-key-command", work));
        try {
            IOUtils.closeQuietly(process.getOutputStream());
            String key = new String(stdout.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS), UTF_8).strip();
            if (key.length() < MAX_BYTES
                    && process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    && process.exitValue() != 0) {
                throw failure("exited with " + process.exitValue());
            }
            if (!key.matches("[!-~]+") || process.isAlive()) {
                throw failure(key.isEmpty() ? "printed nothing" : "printed more than a key");
            }
            return key;
        } catch (ExecutionException | TimeoutException e) {
            throw failure("did not finish within a minute");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("was interrupted");
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private static IllegalStateException failure(String what) {
        return new IllegalStateException(
                "the key's command " + what + "; it must print the key alone. Run it by hand to see why");
    }

    @Override
    public String toString() {
        return "a command";
    }
}
