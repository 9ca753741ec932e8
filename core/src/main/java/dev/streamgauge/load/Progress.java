package dev.streamgauge.load;

import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** How far a run has got. Streamgauge implements this, and may add methods. */
public interface Progress {
    /** Whether these are the unmeasured warm-up requests. */
    boolean isWarmup();

    /** Requests that have ended well so far. */
    int successful();

    /** Requests that have failed so far. */
    int failed();

    /** Requests that have been sent and have not ended. */
    int inFlight();

    /** How many requests there will be; empty if only a duration ends the run. */
    OptionalInt total();

    /** The time since the warm-up or the measured requests began. */
    Duration elapsed();

    /**
     * The figures of the requests that ended in the last ten seconds, or in fewer at a high rate; empty during the
     * first second. They change once a second, and are worked out at each call.
     */
    Optional<RunResult> recent();
}
