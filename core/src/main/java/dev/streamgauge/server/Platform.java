package dev.streamgauge.server;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.spi.GpuPlatform;

/** The kind of GPU that a server runs on, and which ones. See {@code Rocm} and {@code Cuda}. A module that adds a platform extends this. */
public abstract class Platform extends SpecHolder<GpuPlatform> {
    /** Launches on that platform, with the cards that it has chosen. */
    protected Platform(GpuPlatform platform) {
        super(requireNonNull(platform, "platform"));
    }

    @Override
    public final String toString() {
        return spec().toString();
    }
}
