/** One run against one server. Start at {@link dev.streamgauge.load.LoadTest}. */
@NullMarked
package dev.streamgauge.load;

import org.jspecify.annotations.NullMarked;
