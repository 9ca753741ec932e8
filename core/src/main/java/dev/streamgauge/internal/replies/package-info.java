/** What a server writes in each API, for the simulator and for the client's warm-up. Not API. */
@NullMarked
package dev.streamgauge.internal.replies;

import org.jspecify.annotations.NullMarked;
