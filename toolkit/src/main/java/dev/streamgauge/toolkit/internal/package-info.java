/**
 * Holds the helpers that the toolkit's commands share, mostly for parsing flags and text. These classes are not API.
 */
@NullMarked
package dev.streamgauge.toolkit.internal;

import org.jspecify.annotations.NullMarked;
