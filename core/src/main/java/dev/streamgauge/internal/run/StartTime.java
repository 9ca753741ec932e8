package dev.streamgauge.internal.run;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Waits for the instant at which several clients have agreed to start, and throws if this client is too late for it. It
 * holds that instant with the matching value of this JVM's {@code nanoTime}.
 */
record StartTime(Instant instant, long nanoTime) {
    /** This is long enough to collect garbage and connect, and too short for a server to close the idle connections. */
    private static final Duration LEAD_TIME = Duration.ofSeconds(2);

    private static final Duration MAX_LATENESS = Duration.ofSeconds(1);

    /** Waits until shortly before the instant. It throws if the instant has already passed. */
    static StartTime approach(Instant instant, StopSignal stop) {
        requireInTime(instant, Duration.ZERO);
        while (Duration.between(Instant.now(), instant).compareTo(LEAD_TIME) > 0) {
            stop.sleep(Duration.ofMillis(50));
            stop.check();
        }
        return new StartTime(instant, System.nanoTime() + Instant.now().until(instant, ChronoUnit.NANOS));
    }

    private static void requireInTime(Instant instant, Duration allowed) {
        Duration late = Duration.between(instant, Instant.now());
        if (late.compareTo(allowed) > 0) {
            throw new IllegalStateException(
                    "This client was ready " + Text.time(late.toNanos()) + " after the start at " + instant
                            + ", and sent nothing, since a late part would spoil the whole. Choose a later start, and check the machines' clocks");
        }
    }

    /** Throws if the start is too far in the past, as it is when connecting took too long. */
    void requireInTime() {
        requireInTime(instant, MAX_LATENESS);
    }

    /** Waits until the start, and returns how late this thread woke. */
    long await() {
        for (long wait = nanoTime - System.nanoTime(); wait > 0; wait = nanoTime - System.nanoTime()) {
            LockSupport.parkNanos(wait);
        }
        return System.nanoTime() - nanoTime;
    }
}
