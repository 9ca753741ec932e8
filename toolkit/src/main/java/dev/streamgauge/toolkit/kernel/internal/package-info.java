/** Shows kernel tables. Not API. */
@NullMarked
package dev.streamgauge.toolkit.kernel.internal;

import org.jspecify.annotations.NullMarked;
