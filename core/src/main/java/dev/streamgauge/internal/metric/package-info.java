/** What a metric measures, and of which of a run's requests. Not API. */
@NullMarked
package dev.streamgauge.internal.metric;

import org.jspecify.annotations.NullMarked;
