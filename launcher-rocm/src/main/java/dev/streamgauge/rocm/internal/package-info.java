/** This package implements the ROCm platform, and runs its management tools and its profiler. It is not API. */
@NullMarked
package dev.streamgauge.rocm.internal;

import org.jspecify.annotations.NullMarked;
