package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.Gpu;

/** A card, and a number that puts it in HIP's order; NaN if the tool gave none. */
record RankedGpu(Gpu gpu, double rank) {}
