package dev.streamgauge.load;

import dev.streamgauge.internal.Text;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The caller's wish to end a run early, made by completing a stage or by interrupting the thread that runs it. */
final class StopSignal {
    private static final String CANCELLED = "it was cancelled";

    private final CompletableFuture<String> raised = new CompletableFuture<>();

    void raise() {
        raised.complete(CANCELLED);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void raiseOn(CompletionStage<?> stage) {
        stage.whenComplete((value, error) -> raised.complete(
                error == null || error instanceof CancellationException
                        ? CANCELLED
                        : Text.reason(
                                error instanceof CompletionException && error.getCause() != null
                                        ? error.getCause()
                                        : error)));
    }

    /** Words that follow "because". */
    String reason() {
        return raised.getNow(CANCELLED);
    }

    boolean isRaised() {
        return raised.isDone() || Thread.currentThread().isInterrupted();
    }

    /** Unwinds the preparations for a run, which have nothing to save. */
    void check() {
        if (isRaised()) {
            throw new CancellationException();
        }
    }

    <T> T await(CompletableFuture<T> work) throws ExecutionException {
        while (!isDoneWithin(work, TimeUnit.MILLISECONDS.toNanos(50))) {
            check();
        }
        try {
            return work.join();
        } catch (CompletionException e) {
            throw new ExecutionException(e.getCause());
        }
    }

    void sleep(Duration time) {
        isDoneWithin(raised, time.toNanos());
        check();
    }

    /** Returns early on an interrupt, which stays set. */
    static boolean isDoneWithin(CompletableFuture<?> work, long nanos) {
        try {
            work.get(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            return work.isDone();
        }
        return work.isDone();
    }
}
