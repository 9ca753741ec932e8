/**
 * This package checks that a model's answers are still accurate. Start at
 * {@link dev.streamgauge.toolkit.accuracy.LmEval}.
 */
@NullMarked
package dev.streamgauge.toolkit.accuracy;

import org.jspecify.annotations.NullMarked;
