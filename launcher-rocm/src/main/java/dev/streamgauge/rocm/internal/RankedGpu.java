package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.Gpu;

/** Pairs a GPU with a rank that sorts it into HIP's device order. The rank is NaN if the tool gave none. */
record RankedGpu(Gpu gpu, double rank) {}
