/** This package reads profiler output into kernel tables, and renders those tables. It is not API. */
@NullMarked
package dev.streamgauge.toolkit.kernel.internal;

import org.jspecify.annotations.NullMarked;
