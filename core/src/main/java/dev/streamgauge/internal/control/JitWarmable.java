package dev.streamgauge.internal.control;

import dev.streamgauge.internal.measure.RunData;
import java.io.IOException;

/** An observer whose work on each window is warmed up with the client, so that compiling it does not fall in a run. */
public interface JitWarmable {
    /** Does that work on a window of the warm-up, and keeps nothing. */
    void rehearse(RunData sample) throws IOException;
}
