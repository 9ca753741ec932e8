/** Runs and compares many measurements, with sweeps, error bars, verdicts and searches. Start at {@link dev.streamgauge.bench.Runner}. */
@NullMarked
package dev.streamgauge.bench;

import org.jspecify.annotations.NullMarked;
