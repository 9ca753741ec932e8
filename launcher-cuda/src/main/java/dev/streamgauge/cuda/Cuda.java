package dev.streamgauge.cuda;

import dev.streamgauge.cuda.internal.CudaPlatform;
import dev.streamgauge.server.Platform;
import dev.streamgauge.spi.Devices;

/** Selects NVIDIA GPUs for any engine: {@code Vllm.serve(model).on(Cuda.devices(0))}. Immutable. */
public final class Cuda extends Platform {
    private Cuda(CudaPlatform platform) {
        super(platform);
    }

    /** These GPUs, as nvidia-smi numbers them. If {@code CUDA_VISIBLE_DEVICES} is set, they count from 0 within it. */
    public static Cuda devices(int... numbers) {
        return new Cuda(new CudaPlatform(Devices.of(numbers)));
    }

    /** Uses all visible GPUs, of which the engine takes as many as it needs, starting with the first. */
    public static Cuda allDevices() {
        return new Cuda(new CudaPlatform());
    }
}
