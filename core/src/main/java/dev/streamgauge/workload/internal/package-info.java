/** What the client needs from a workload. Not API. */
@NullMarked
package dev.streamgauge.workload.internal;

import org.jspecify.annotations.NullMarked;
