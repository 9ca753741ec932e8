/** Opens reports to other modules. Not API. */
@NullMarked
package dev.streamgauge.toolkit.report.internal;

import org.jspecify.annotations.NullMarked;
