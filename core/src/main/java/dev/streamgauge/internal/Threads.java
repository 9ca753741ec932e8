package dev.streamgauge.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Starts background threads, and repeats tasks on them until told to finish. The threads are all daemons, so that none
 * can keep a user's JVM alive.
 */
public final class Threads {
    private Threads() {}

    public static Thread start(String name, Runnable work) {
        Thread thread = daemon(name, work);
        thread.start();
        return thread;
    }

    /** Calls the work on a new thread. Cancelling the future interrupts that thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // The stage that interrupts cannot fail.
    public static <T> CompletableFuture<T> callAsync(String name, Supplier<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = start(name, () -> {
            try {
                result.complete(work.get());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        result.whenComplete((value, error) -> {
            if (error != null && !Thread.currentThread().equals(thread)) {
                thread.interrupt();
            }
        });
        return result;
    }

    /** Returns an executor with one thread, which starts with its first task. */
    public static ExecutorService single(String name) {
        return Executors.newSingleThreadExecutor(work -> daemon(name, work));
    }

    /** Repeats a task on a thread of its own, with a pause before each execution, until {@link #finish} is called. */
    @SuppressWarnings("FutureReturnValueIgnored") // Shutting the executor down is what ends the task.
    public static ExecutorService repeat(String name, Duration pause, Runnable task) {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor(work -> daemon(name, work));
        executor.scheduleWithFixedDelay(task, pause.toNanos(), pause.toNanos(), TimeUnit.NANOSECONDS);
        return executor;
    }

    /**
     * Stops a repeated task, and waits for an execution that is under way so that its results can be read. An earlier
     * interrupt does not end the wait.
     */
    public static void finish(ExecutorService repeats) {
        repeats.shutdown();
        boolean wasInterrupted = Thread.interrupted();
        try {
            repeats.awaitTermination(90, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            wasInterrupted = true;
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
