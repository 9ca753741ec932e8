package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.StopSignal;
import java.util.PriorityQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Wakes an event loop at the times when requests are due. It runs either on a parked thread of its own or on an event loop's timer. */
final class ArrivalTimer {
    private final PriorityQueue<Long> times = new PriorityQueue<>();

    /** Makes the timer look at its times again, because an earlier one has been added. */
    private volatile Runnable rescheduling = () -> {};

    /** Only the event loop that runs this timer uses this. */
    private @Nullable Future<?> nextWaking;

    void schedule(long dueNanos) {
        if (isNewEarliest(dueNanos)) {
            rescheduling.run();
        }
    }

    private synchronized boolean isNewEarliest(long dueNanos) {
        times.add(dueNanos);
        return times.element() == dueNanos;
    }

    /** Calls {@code wake} on the loop at each due time, for as long as the loop runs. That saves a thread switch for each request. */
    void runOn(ScheduledExecutorService loop, long origin, Runnable wake) {
        rescheduling = () -> {
            try {
                loop.execute(() -> wakeIfDue(loop, origin, wake));
            } catch (RejectedExecutionException runIsOver) {
                // No request will be sent any more.
            }
        };
        rescheduling.run();
    }

    private void wakeIfDue(ScheduledExecutorService loop, long origin, Runnable wake) {
        long wait = takeOrWait(System.nanoTime() - origin);
        for (; wait <= 0; wait = takeOrWait(System.nanoTime() - origin)) {
            wake.run();
        }
        if (nextWaking != null) {
            nextWaking.cancel(false);
        }
        nextWaking = loop.schedule(
                () -> {
                    nextWaking = null;
                    wakeIfDue(loop, origin, wake);
                },
                wait,
                TimeUnit.NANOSECONDS);
    }

    /** Calls {@code wake} on this thread at each due time, until the signal is raised. */
    void run(long origin, Runnable wake, StopSignal stop) {
        Thread thread = Thread.currentThread();
        rescheduling = () -> LockSupport.unpark(thread);
        stop.whenRaised(rescheduling);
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
