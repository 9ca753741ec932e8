/** Holds what a sweep is asked to measure, as read from scenarios and benchmark classes. Not API. */
@NullMarked
package dev.streamgauge.internal.scenario;

import org.jspecify.annotations.NullMarked;
