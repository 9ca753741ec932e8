/**
 * This package observes a server that Streamgauge launched, by sampling its GPUs and running profilers. It is not API.
 */
@NullMarked
package dev.streamgauge.internal.monitor;

import org.jspecify.annotations.NullMarked;
