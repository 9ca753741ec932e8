/** Reads each format of recipe into a draft, and writes our own. */
@NullMarked
package dev.streamgauge.toolkit.format.internal;

import org.jspecify.annotations.NullMarked;
