/** Decides whether results pass: objectives, gates, rankings and capacity all go through this package. */
@NullMarked
package dev.streamgauge.internal.judge;

import org.jspecify.annotations.NullMarked;
