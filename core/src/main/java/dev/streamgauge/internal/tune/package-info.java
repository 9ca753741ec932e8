/** Implements the public {@code Tuner}, which looks for the best of a runner's points by Bayesian optimization. Not API. */
@NullMarked
package dev.streamgauge.internal.tune;

import org.jspecify.annotations.NullMarked;
