/** Whether the answers are still right. Start at {@link dev.streamgauge.toolkit.accuracy.LmEval}. */
@NullMarked
package dev.streamgauge.toolkit.accuracy;

import org.jspecify.annotations.NullMarked;
