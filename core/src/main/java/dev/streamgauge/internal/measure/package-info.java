/** This package computes the figures, tables and findings of a result from a run's samples. It is not API. */
@NullMarked
package dev.streamgauge.internal.measure;

import org.jspecify.annotations.NullMarked;
