/** Makes endpoints and workloads from declared settings, and translates vLLM's spellings into those settings. */
@NullMarked
package dev.streamgauge.toolkit.plan.internal;

import org.jspecify.annotations.NullMarked;
