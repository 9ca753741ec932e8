/** Holds the flags that several commands share, and the exit statuses. */
@NullMarked
package dev.streamgauge.cli.internal;

import org.jspecify.annotations.NullMarked;
