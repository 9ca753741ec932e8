/**
 * This package analyses how a run behaved over time, to find its steady state and any drift, stalls, overload and
 * recovery.
 */
@NullMarked
package dev.streamgauge.internal.steadystate;

import org.jspecify.annotations.NullMarked;
