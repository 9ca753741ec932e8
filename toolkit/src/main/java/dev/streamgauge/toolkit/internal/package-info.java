/** What the toolkit's commands share. Not API. */
@NullMarked
package dev.streamgauge.toolkit.internal;

import org.jspecify.annotations.NullMarked;
