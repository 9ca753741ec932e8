/** What watches a server that Streamgauge launched: its GPUs and its profilers. Not API. */
@NullMarked
package dev.streamgauge.internal.monitor;

import org.jspecify.annotations.NullMarked;
