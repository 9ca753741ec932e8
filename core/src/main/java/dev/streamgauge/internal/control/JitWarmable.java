package dev.streamgauge.internal.control;

import dev.streamgauge.internal.measure.RunData;
import java.io.IOException;

/**
 * An observer that takes part in the client's JIT warm-up, so that the code which it runs for each window is not
 * compiled during a measurement.
 */
public interface JitWarmable {
    /** Does the observer's usual work on a window from the warm-up, and keeps nothing. */
    void warmUp(RunData sample) throws IOException;
}
