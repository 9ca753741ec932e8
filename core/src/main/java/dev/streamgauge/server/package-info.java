/** This package starts and stops inference servers. Start at {@link dev.streamgauge.server.Launcher}. */
@NullMarked
package dev.streamgauge.server;

import org.jspecify.annotations.NullMarked;
