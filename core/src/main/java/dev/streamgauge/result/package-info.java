/** What came back. Start at {@link dev.streamgauge.result.RunResult}. Users read these types and never implement them. */
@NullMarked
package dev.streamgauge.result;

import org.jspecify.annotations.NullMarked;
