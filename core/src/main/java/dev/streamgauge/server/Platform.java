package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.spi.GpuPlatform;

/**
 * Says which kind of GPU a server runs on, and which devices it uses. Pass {@code Rocm} or {@code Cuda} to
 * {@link EngineLauncher#on}. A module that adds a platform extends this class.
 */
public abstract class Platform extends SpecHolder<GpuPlatform> {
    /** Launches on that platform, with the cards that it has chosen. */
    protected Platform(GpuPlatform platform) {
        super(Checks.notNull("platform", platform));
    }

    @Override
    public final String toString() {
        return spec().toString();
    }
}
