/**
 * This package measures an engine's throughput with no server and no HTTP. Start at
 * {@link dev.streamgauge.toolkit.offline.OfflineThroughput}.
 */
@NullMarked
package dev.streamgauge.toolkit.offline;

import org.jspecify.annotations.NullMarked;
