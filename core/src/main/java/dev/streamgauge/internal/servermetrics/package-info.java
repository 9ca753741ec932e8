/**
 * Reads an engine's Prometheus pages around a run, checks that their counts are the run's own, and turns them into the
 * run's server figures. This package is not API.
 */
@NullMarked
package dev.streamgauge.internal.servermetrics;

import org.jspecify.annotations.NullMarked;
