package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Gives the event loops their next request, and is told how each request ended. A loop knows nothing else about the
 * shape of the load. Times count from the run's origin. Several loops call a supply at once, so it must be thread-safe
 * and never block.
 */
public interface RequestSupply {
    /** Returns the next request if one is due, or else null. */
    @Nullable
    Exchange take(long nowNanos);

    boolean hasDue(long nowNanos);

    /** Called on the event loop when a request has ended, before the loop asks for the next request. */
    void ended(RequestRow row);

    /** Returns whether this supply will never give another request. */
    boolean isDrained();

    /** Drops what is left, so that nothing more is sent. */
    void close();

    /**
     * Starts the threads for work that must not be done on an event loop. They end when {@code stop} is raised.
     *
     * @param origin the run's origin, as a value of {@code System.nanoTime}
     * @param wake to be called when a request falls due
     * @param timer the event loop whose timer is to call {@code wake}; null to call it from a thread
     */
    void startBackgroundThreads(
            CompletableFuture<Long> origin, Runnable wake, @Nullable ScheduledExecutorService timer, StopSignal stop);

    /** Returns how often a loop had a free slot but the next request had not been made yet. */
    int timesEmpty();

    /** Returns the exception that ended the supply early, if there was one. */
    Optional<Throwable> failure();
}
