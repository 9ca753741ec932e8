/** Helpers that Streamgauge's modules share. Not API: anything here may change in any release. */
@NullMarked
package dev.streamgauge.internal;

import org.jspecify.annotations.NullMarked;
