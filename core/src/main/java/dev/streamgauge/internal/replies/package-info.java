/**
 * Writes the replies that a server sends in each API, for the simulator and for the client's JIT warm-up. It is not
 * API.
 */
@NullMarked
package dev.streamgauge.internal.replies;

import org.jspecify.annotations.NullMarked;
