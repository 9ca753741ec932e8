package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.spi.GpuReader;
import dev.streamgauge.spi.Launch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Implements the platform behind {@code Rocm}. It selects AMD GPUs through ROCm's device masks, within any that a
 * scheduler has allocated, and gives containers access to them. It also applies the AITER switches and other variables
 * to a launch, and supplies the reader that samples the GPUs.
 *
 * @param aiter the switches of AITER's kernels; empty if those are left to the engine
 */
public record RocmPlatform(Devices devices, Map<String, String> aiter, Map<String, String> variables)
        implements GpuPlatform {
    public RocmPlatform() {
        this(Devices.ALL, Map.of(), Map.of());
    }

    @Override
    public String name() {
        return "rocm";
    }

    @Override
    public RocmPlatform withDevices(Devices chosen) {
        return new RocmPlatform(chosen, aiter, variables);
    }

    @Override
    public List<String> managementPrograms() {
        return List.of("amd-smi", "rocm-smi");
    }

    @Override
    public void setVariables(Launch launch) {
        launch.environment().putAll(variables);
        if (!aiter.isEmpty()) {
            launch.useAiter(aiter);
        }
    }

    /**
     * Selects devices through HIP's mask only. ROCR's mask filters first and HIP numbers the GPUs that are left, and
     * vLLM fails if the HIP and CUDA masks disagree.
     */
    @Override
    public void chooseDevices(Launch launch) {
        Map<String, String> before = launch.processEnvironment();
        String allocation = before.get(RocmGpus.ROCR);
        String cuda = before.get(RocmGpus.CUDA);
        String mask = before.getOrDefault(RocmGpus.HIP, devices.isAll() ? cuda : null);
        // Schedulers copy their ROCR mask to the other two, where it would be applied a second time.
        if (Objects.equals(mask, allocation)) {
            mask = null;
        }
        if (cuda != null && mask == null && allocation == null) {
            launch.warn(RocmGpus.CUDA + "=" + cuda + " was removed, and " + devices
                    + " count over the whole machine. If it is an allocation, use allDevices().");
        }
        launch.unsetEverywhere(RocmGpus.CUDA);
        launch.unset(RocmGpus.HIP);
        if (allocation != null) {
            // The mask is set again so that it reaches a container and the result.
            launch.environment().put(RocmGpus.ROCR, allocation);
        }
        String chosen = hipMask(mask, allocation);
        if (chosen != null) {
            launch.environment().put(RocmGpus.HIP, chosen);
        }
    }

    private @Nullable String hipMask(@Nullable String inherited, @Nullable String allocation) {
        if (inherited != null) {
            return devices.isAll() ? inherited : devices.within(RocmGpus.HIP, inherited);
        }
        if (allocation == null) {
            return devices.isAll() ? null : devices.mask();
        }
        if (devices.isAll()) {
            // Ray, which vLLM imports, refuses a ROCR mask that has no HIP mask beside it.
            return Devices.allOf(allocation);
        }
        // This throws if the allocation lacks a chosen card. HIP numbers the allocation from 0, so the mask stays as
        // chosen.
        devices.within(RocmGpus.ROCR, allocation);
        return devices.mask();
    }

    @Override
    public boolean pin(Launch launch, List<Gpu> cards) {
        List<String> uuids = cards.stream().map(Gpu::uuid).distinct().toList();
        if (uuids.size() < cards.size() || !uuids.stream().allMatch(uuid -> uuid.matches("GPU-\\p{XDigit}{16}"))) {
            return false;
        }
        launch.environment().put(RocmGpus.ROCR, String.join(",", uuids));
        launch.environment().put(RocmGpus.HIP, Devices.allOf(String.join(",", uuids)));
        return true;
    }

    @Override
    public List<String> containerFlags(List<Gpu> pinned, boolean isPodman) {
        String flags = "--device /dev/kfd --device /dev/dri --group-add " + (isPodman ? "keep-groups" : "video");
        return List.of((flags + " --cap-add SYS_PTRACE --security-opt seccomp=unconfined").split(" ", -1));
    }

    @Override
    public GpuReader gpuReader(Map<String, String> environment) {
        return new RocmGpus(environment, Path.of("/sys/class/kfd/kfd/topology/nodes"));
    }

    @Override
    public String toString() {
        return "ROCm, " + devices;
    }
}
