package dev.streamgauge.cuda;

import dev.streamgauge.server.Platform;
import dev.streamgauge.server.internal.Devices;
import dev.streamgauge.server.internal.GpuReader;
import dev.streamgauge.server.internal.Launch;
import java.util.List;
import java.util.Optional;

/** NVIDIA GPUs, for any engine: {@code Vllm.serve(model).on(Cuda.devices(0))}. Immutable. */
public final class Cuda extends Platform {
    static final String MASK = "CUDA_VISIBLE_DEVICES";
    private static final String ORDER = "CUDA_DEVICE_ORDER";

    private final Devices devices;

    private Cuda(Devices devices) {
        this.devices = devices;
    }

    /** These GPUs, as nvidia-smi numbers them. If {@code CUDA_VISIBLE_DEVICES} is set, they count from 0 within it. */
    public static Cuda devices(int... numbers) {
        return new Cuda(Devices.of(numbers));
    }

    /** Whatever is visible; the engine takes the first that it needs. */
    public static Cuda allDevices() {
        return new Cuda(Devices.ALL);
    }

    @Override
    protected void amend(Launch launch) {
        devices.limit(launch);
        // CUDA's own order is fastest first, which nvidia-smi cannot tell us.
        launch.environment.put(ORDER, "PCI_BUS_ID");
        Optional<String> allocation = launch.variable(MASK);
        if (devices.isAll()) {
            // Set again, so that it reaches a container and the result.
            allocation.ifPresent(mask -> launch.environment.put(MASK, mask));
        } else {
            launch.environment.put(
                    MASK, allocation.map(mask -> devices.within(MASK, mask)).orElse(devices.mask()));
        }
    }

    @Override
    protected List<String> containerFlags(boolean podman) {
        return List.of(
                podman ? "--device" : "--gpus",
                podman ? "nvidia.com/gpu=all" : "all",
                "--ulimit",
                "memlock=-1",
                "--ulimit",
                "stack=67108864");
    }

    @Override
    protected GpuReader gpuReader(Launch launch) {
        return new NvidiaSmi(launch.processEnvironment());
    }

    @Override
    public String toString() {
        return "CUDA, " + devices;
    }
}
