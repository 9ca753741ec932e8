/** What the client shares with the simulator and the command line. Not API. */
@NullMarked
package dev.streamgauge.load.internal;

import org.jspecify.annotations.NullMarked;
