package dev.streamgauge.load;

import java.time.Duration;
import java.util.OptionalInt;

/** How far a run has got. Streamgauge implements this, and may add methods. */
public interface Progress {
    /** Whether these are the unmeasured warm-up requests. */
    boolean isWarmup();

    int succeeded();

    int failed();

    int inFlight();

    /** How many requests there will be; empty if only a duration ends the run. */
    OptionalInt total();

    Duration elapsed();
}
