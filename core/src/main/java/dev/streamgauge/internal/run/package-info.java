/**
 * Runs one load test: it warms up the JVM, drives the event loops that send the requests, and assembles the result. It
 * is not API.
 */
@NullMarked
package dev.streamgauge.internal.run;

import org.jspecify.annotations.NullMarked;
