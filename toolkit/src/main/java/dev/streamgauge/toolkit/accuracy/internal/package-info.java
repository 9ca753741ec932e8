/** This package builds and runs the lm_eval command. It is not API. */
@NullMarked
package dev.streamgauge.toolkit.accuracy.internal;

import org.jspecify.annotations.NullMarked;
