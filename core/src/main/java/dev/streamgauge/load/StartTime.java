package dev.streamgauge.load;

import dev.streamgauge.internal.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** An instant that several clients have agreed to start at, on this JVM's own clock. */
record StartTime(Instant instant, long nanoTime) {
    /** Long enough to collect garbage and connect, and too short for a server to close the idle connections. */
    private static final Duration GETTING_READY = Duration.ofSeconds(2);

    /** Returns shortly before the instant. */
    static StartTime approach(Instant instant, StopSignal stop) {
        Duration left = Duration.between(Instant.now(), instant);
        if (left.isNegative()) {
            throw new IllegalStateException(
                    "This client was ready " + Text.time(left.negated().toNanos()) + " after the start at " + instant
                            + ", and sent nothing, since a late part would spoil the whole. Choose a later start, and check the machines' clocks");
        }
        while (Duration.between(Instant.now(), instant).compareTo(GETTING_READY) > 0) {
            stop.sleep(Duration.ofMillis(50));
            stop.check();
        }
        return new StartTime(
                instant,
                System.nanoTime() + Duration.between(Instant.now(), instant).toNanos());
    }

    /** Waits out the last moments, and returns how late this thread woke. */
    long await() {
        for (long wait = nanoTime - System.nanoTime(); wait > 0; wait = nanoTime - System.nanoTime()) {
            LockSupport.parkNanos(wait);
        }
        return System.nanoTime() - nanoTime;
    }
}
