package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.StopSignal;
import java.util.PriorityQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Wakes an event loop at the times when requests are due. It runs on a parked thread, which wakes closer to the due
 * time than Netty's timer, because that timer rounds to milliseconds on NIO.
 */
final class ArrivalTimer {
    private final PriorityQueue<Long> times = new PriorityQueue<>();
    private volatile @Nullable Thread thread;

    void schedule(long dueNanos) {
        if (isNewEarliest(dueNanos)) {
            LockSupport.unpark(thread);
        }
    }

    private synchronized boolean isNewEarliest(long dueNanos) {
        times.add(dueNanos);
        return times.element() == dueNanos;
    }

    /** Calls {@code wake} at each due time, until the signal is raised. */
    void run(long origin, Runnable wake, StopSignal stop) {
        thread = Thread.currentThread();
        stop.whenRaised(() -> LockSupport.unpark(thread));
        while (!stop.isRaised()) {
            long wait = takeOrWait(System.nanoTime() - origin);
            if (wait > 0) {
                LockSupport.parkNanos(wait);
            } else {
                wake.run();
            }
        }
    }

    /** Returns how long it is until the earliest due time, and removes that time if it has come. */
    private synchronized long takeOrWait(long nowNanos) {
        long wait = times.isEmpty() ? Long.MAX_VALUE / 4 : times.element() - nowNanos;
        if (wait <= 0) {
            times.remove();
        }
        return wait;
    }
}
