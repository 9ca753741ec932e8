package dev.streamgauge.internal.run;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Measures whether one event loop had the CPU that it needed, for {@link ClientHealth}. Only that loop writes to it,
 * and the phase's thread reads the thread-safe fields while the loop runs.
 */
final class LoopHealth {
    static final long TICK_NANOS = 10_000_000;
    /** Less lag than this is timer rounding and ordinary scheduling. */
    private static final long STALL_NANOS = 5_000_000;

    private static final Path SCHEDULER_STATISTICS = Path.of("/proc/thread-self/schedstat");

    private long startNanos;
    private long lastTickNanos;
    private long elapsedNanos;
    private volatile long threadId;
    private final AtomicLong stalledNanos = new AtomicLong();
    private long worstLagNanos;
    private long cpuNanos;
    private long runQueueNanos;

    /** Takes the slow first readings before the clock starts. */
    @SuppressWarnings("deprecation") // Its successor needs Java 19.
    void prepare() {
        threadId = Thread.currentThread().getId();
        cpuNanos = -threadCpuNanos();
        runQueueNanos = -threadRunQueueNanos();
    }

    void start(long nanos) {
        startNanos = nanos;
        lastTickNanos = nanos;
    }

    void tick(long nanos) {
        long lag = nanos - lastTickNanos - TICK_NANOS;
        lastTickNanos = nanos;
        worstLagNanos = Math.max(worstLagNanos, lag);
        stalledNanos.addAndGet(lag > STALL_NANOS ? lag : 0);
    }

    void stop(long nanos) {
        tick(nanos);
        elapsedNanos = nanos - startNanos;
        cpuNanos += threadCpuNanos();
        runQueueNanos += threadRunQueueNanos();
    }

    ClientHealth.LoopFigures figures() {
        return new ClientHealth.LoopFigures(elapsedNanos, cpuNanos, runQueueNanos, stalledNanos.get(), worstLagNanos);
    }

    long stalledNanosSoFar() {
        return stalledNanos.get();
    }

    /** Returns the loop's CPU time, or 0 if the JVM does not report it. Any thread may call it. */
    long cpuNanosSoFar() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return threadId > 0 && threads.isThreadCpuTimeSupported() ? Math.max(0, threads.getThreadCpuTime(threadId)) : 0;
    }

    private static long threadCpuNanos() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return threads.isCurrentThreadCpuTimeSupported() ? threads.getCurrentThreadCpuTime() : 0;
    }

    /** Returns how long this thread has been runnable but waiting for a core, or 0 if the system does not report it. */
    private static long threadRunQueueNanos() {
        try {
            return Long.parseLong(Files.readString(SCHEDULER_STATISTICS).split(" ", -1)[1]);
        } catch (IOException | RuntimeException unavailable) {
            return 0;
        }
    }
}
