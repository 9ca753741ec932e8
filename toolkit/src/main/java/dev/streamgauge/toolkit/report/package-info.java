/** Reads anyone's results, compares them and shows them. Start at {@link dev.streamgauge.toolkit.report.Report}. */
@NullMarked
package dev.streamgauge.toolkit.report;

import org.jspecify.annotations.NullMarked;
