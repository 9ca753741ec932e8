/** This package adds AMD GPUs. Start at {@link dev.streamgauge.rocm.Rocm}. */
@NullMarked
package dev.streamgauge.rocm;

import org.jspecify.annotations.NullMarked;
