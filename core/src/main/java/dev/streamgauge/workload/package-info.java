/** What to send and when. Start at {@link dev.streamgauge.workload.Workload}. */
@NullMarked
package dev.streamgauge.workload;

import org.jspecify.annotations.NullMarked;
