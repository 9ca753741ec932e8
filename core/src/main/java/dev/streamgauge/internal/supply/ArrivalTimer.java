package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.StopSignal;
import java.util.PriorityQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The times at which requests fall due. A parked thread wakes closer to one than Netty's timer, which rounds to milliseconds on NIO. */
final class ArrivalTimer {
    private final PriorityQueue<Long> times = new PriorityQueue<>();
    private volatile @Nullable Thread ringer;

    void set(long dueNanos) {
        if (isNewEarliest(dueNanos)) {
            LockSupport.unpark(ringer);
        }
    }

    private synchronized boolean isNewEarliest(long dueNanos) {
        times.add(dueNanos);
        return times.element() == dueNanos;
    }

    /** Calls {@code wake} at each time, until the signal is raised. */
    void ring(long origin, Runnable wake, StopSignal stop) {
        ringer = Thread.currentThread();
        stop.whenRaised(() -> LockSupport.unpark(ringer));
        while (!stop.isRaised()) {
            long wait = takeOrWait(System.nanoTime() - origin);
            if (wait > 0) {
                LockSupport.parkNanos(wait);
            } else {
                wake.run();
            }
        }
    }

    /** How long it is until the earliest, which is taken off if it has come. */
    private synchronized long takeOrWait(long nowNanos) {
        long wait = times.isEmpty() ? Long.MAX_VALUE / 4 : times.element() - nowNanos;
        if (wait <= 0) {
            times.remove();
        }
        return wait;
    }
}
