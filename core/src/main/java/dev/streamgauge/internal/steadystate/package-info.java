/** How a run went over time: its steady state, drift, stalls, overload and recovery. */
@NullMarked
package dev.streamgauge.internal.steadystate;

import org.jspecify.annotations.NullMarked;
