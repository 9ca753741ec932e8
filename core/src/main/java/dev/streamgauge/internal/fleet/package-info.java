/** Plans, starts and supervises a fleet, which is a router in front of several workers. */
@NullMarked
package dev.streamgauge.internal.fleet;

import org.jspecify.annotations.NullMarked;
