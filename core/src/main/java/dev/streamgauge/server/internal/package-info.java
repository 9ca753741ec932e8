/** The contracts between engines, platforms and places. Not API, until they have met real GPUs. */
@NullMarked
package dev.streamgauge.server.internal;

import org.jspecify.annotations.NullMarked;
