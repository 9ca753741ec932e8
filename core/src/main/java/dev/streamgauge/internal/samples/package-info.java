/**
 * This package holds the raw measurements of requests and their tokens, and the windows that group them. It is not API.
 */
@NullMarked
package dev.streamgauge.internal.samples;

import org.jspecify.annotations.NullMarked;
