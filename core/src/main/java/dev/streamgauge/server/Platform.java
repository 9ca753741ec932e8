package dev.streamgauge.server;

import dev.streamgauge.server.internal.GpuReader;
import dev.streamgauge.server.internal.Launch;
import java.util.List;

/** The kind of GPU that a server runs on, and which ones. See {@code Rocm} and {@code Cuda}; users do not extend this. */
public abstract class Platform {
    protected Platform() {}

    /** Sets the variables and flags that this platform needs for the launch's engine. */
    protected abstract void amend(Launch launch);

    /** What a container needs to reach the GPUs. */
    protected abstract List<String> containerFlags(boolean podman);

    /** Reads the cards that the amended launch can see. */
    protected abstract GpuReader gpuReader(Launch launch);
}
