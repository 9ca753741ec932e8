package dev.streamgauge.internal;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Signals that a run, or one of its background threads, should end early. A caller raises it directly, by completing a
 * stage, or by interrupting the thread that checks it. It also provides the sleeps and waits that end early when the
 * signal is raised.
 */
public final class StopSignal {
    private static final String CANCELLED = "it was cancelled";

    private final CompletableFuture<String> raised = new CompletableFuture<>();

    public void raise() {
        raised.complete(CANCELLED);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void raiseOn(CompletionStage<?> stage) {
        stage.whenComplete((value, error) -> {
            Throwable cause =
                    error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
            raised.complete(error == null || error instanceof CancellationException ? CANCELLED : Text.reason(cause));
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void whenRaised(Runnable action) {
        raised.thenRun(action);
    }

    /** Returns why the signal was raised, as words that can follow "because". */
    public String reason() {
        return raised.getNow(CANCELLED);
    }

    public boolean isRaised() {
        return raised.isDone() || Thread.currentThread().isInterrupted();
    }

    /**
     * Throws {@link CancellationException} if the signal is raised. This ends the preparations for a run, which have
     * nothing to save.
     */
    public void check() {
        if (isRaised()) {
            throw new CancellationException();
        }
    }

    public <T> T await(CompletableFuture<T> work) throws ExecutionException {
        while (!isDoneWithin(work, TimeUnit.MILLISECONDS.toNanos(50))) {
            check();
        }
        try {
            return work.join();
        } catch (CompletionException e) {
            throw new ExecutionException(e.getCause());
        }
    }

    public void sleep(Duration time) {
        isDoneWithin(raised, time.toNanos());
        check();
    }

    /**
     * Waits for the work, and returns whether it is done. An interrupt ends the wait early, and the interrupt flag
     * stays set.
     */
    public static boolean isDoneWithin(CompletableFuture<?> work, long nanos) {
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
