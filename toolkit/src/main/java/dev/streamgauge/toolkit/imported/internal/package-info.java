/** Reads the results of other tools, and our own, by their content. Not API. */
@NullMarked
package dev.streamgauge.toolkit.imported.internal;

import org.jspecify.annotations.NullMarked;
