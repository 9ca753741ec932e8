/**
 * Decides what the event loops send and when. It encodes requests, conversations and recorded traffic in advance, paces
 * them, and mixes workloads.
 */
@NullMarked
package dev.streamgauge.internal.supply;

import org.jspecify.annotations.NullMarked;
