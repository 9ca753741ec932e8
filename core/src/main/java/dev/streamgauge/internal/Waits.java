package dev.streamgauge.internal;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits in a way that an interrupt cannot cut short, for clean-up that must finish. The interrupt flag stays set. */
public final class Waits {
    private static final long FIRST_PAUSE_NANOS = 2_000_000;
    private static final long MAX_PAUSE_NANOS = 100_000_000;

    private Waits() {}

    /** Returns whether the condition came true in time. */
    public static boolean until(BooleanSupplier condition, Duration limit) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            for (long pause = FIRST_PAUSE_NANOS;
                    !condition.getAsBoolean();
                    pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
                if (System.nanoTime() - start >= limit.toNanos()) {
                    return false;
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(pause);
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public static void sleep(Duration time) {
        until(() -> false, time);
    }
}
