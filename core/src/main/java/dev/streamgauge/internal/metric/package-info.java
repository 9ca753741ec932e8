/** Defines what a metric measures, which of a run's requests it covers, and how it is named. Not API. */
@NullMarked
package dev.streamgauge.internal.metric;

import org.jspecify.annotations.NullMarked;
