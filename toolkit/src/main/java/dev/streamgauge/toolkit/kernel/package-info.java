/** This package shows which GPU kernels took the time. Start at {@link dev.streamgauge.toolkit.kernel.KernelTable}. */
@NullMarked
package dev.streamgauge.toolkit.kernel;

import org.jspecify.annotations.NullMarked;
