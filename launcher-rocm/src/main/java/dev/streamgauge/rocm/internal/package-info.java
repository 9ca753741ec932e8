/** The ROCm platform, its management tools and its profiler. Not API. */
@NullMarked
package dev.streamgauge.rocm.internal;

import org.jspecify.annotations.NullMarked;
