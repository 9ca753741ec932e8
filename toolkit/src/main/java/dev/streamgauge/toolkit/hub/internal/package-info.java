/** This package finds the files of a Hub dataset's split, and reads their rows. It is not API. */
@NullMarked
package dev.streamgauge.toolkit.hub.internal;

import org.jspecify.annotations.NullMarked;
