/**
 * This package implements the simulated server, and the calibration that measures this client against it. It is not
 * API.
 */
@NullMarked
package dev.streamgauge.internal.simulator;

import org.jspecify.annotations.NullMarked;
