/** This package runs vLLM's offline benchmark, and reads what it prints. It is not API. */
@NullMarked
package dev.streamgauge.toolkit.offline.internal;

import org.jspecify.annotations.NullMarked;
