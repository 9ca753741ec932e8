/** How lm_eval is run. Not API. */
@NullMarked
package dev.streamgauge.toolkit.accuracy.internal;

import org.jspecify.annotations.NullMarked;
