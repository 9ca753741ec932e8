package dev.streamgauge.load.internal;

import dev.streamgauge.internal.Friend;
import dev.streamgauge.load.LoadTest;
import java.time.Instant;
import java.util.function.Supplier;

/** The settings of a {@link LoadTest} that only the runner and shards use. */
public interface LoadTests {
    Friend<LoadTests> ACCESS = new Friend<>(LoadTest.class);

    /** Like an iteration, this gives the same workload fresh prompts. */
    LoadTest inFork(LoadTest test, int fork);

    /** Sends only every Nth of the workload's requests and warm-ups, under its share of the cap. */
    LoadTest asShard(LoadTest test, Shard shard);

    /**
     * Starts the measured requests at a time that is asked for once the run is prepared and warmed up; the supplier may
     * wait for other clients. If that time has passed, the run throws {@link IllegalStateException} and sends no more.
     */
    LoadTest startingAt(LoadTest test, Supplier<Instant> time);
}
