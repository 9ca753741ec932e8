/** A simulated engine, for testing harnesses without a GPU. Start at {@link dev.streamgauge.sim.Simulator}. */
@NullMarked
package dev.streamgauge.sim;

import org.jspecify.annotations.NullMarked;
