/**
 * This package reads recorded traffic, with one class for each format. It sorts, selects and times the requests to turn
 * any trace into a replay.
 */
@NullMarked
package dev.streamgauge.internal.trace;

import org.jspecify.annotations.NullMarked;
