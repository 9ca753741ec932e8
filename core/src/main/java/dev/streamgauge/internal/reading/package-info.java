/**
 * Reads replies from their bytes: it finds the events, times the tokens and decides whether a request succeeded. It has
 * no socket or clock of its own, and is not API.
 */
@NullMarked
package dev.streamgauge.internal.reading;

import org.jspecify.annotations.NullMarked;
