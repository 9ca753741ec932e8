/** What the toolkit and the platforms need of the harness. Not API. */
@NullMarked
package dev.streamgauge.bench.internal;

import org.jspecify.annotations.NullMarked;
