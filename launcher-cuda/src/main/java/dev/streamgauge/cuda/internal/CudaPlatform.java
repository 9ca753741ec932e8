package dev.streamgauge.cuda.internal;

import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.spi.GpuReader;
import dev.streamgauge.spi.Launch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Implements the platform behind {@code Cuda}. It selects NVIDIA GPUs through {@code CUDA_VISIBLE_DEVICES}, and gives
 * containers access to them. It also reports ROCm variables as having no effect, and supplies the reader that samples
 * the GPUs.
 */
public record CudaPlatform(Devices devices) implements GpuPlatform {
    static final String NAME = "cuda";

    public CudaPlatform() {
        this(Devices.ALL);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public GpuPlatform withDevices(Devices chosen) {
        return new CudaPlatform(chosen);
    }

    @Override
    public List<String> managementPrograms() {
        return List.of("nvidia-smi");
    }

    @Override
    public void chooseDevices(Launch launch) {
        launch.environment().forEach((name, value) -> {
            if (name.matches("(VLLM|SGLANG)_(ROCM_.*|USE_AITER.*)")) {
                launch.ignore(name, !value.equals("0"), "it is for ROCm, and the platform is CUDA");
            }
        });
        // By default CUDA numbers the fastest GPU first, and nvidia-smi does not report that order.
        launch.environment().put("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        String allocation = launch.processEnvironment().get(NvidiaSmi.MASK);
        if (!devices.isAll()) {
            String mask = allocation == null ? devices.mask() : devices.within(NvidiaSmi.MASK, allocation);
            launch.environment().put(NvidiaSmi.MASK, mask);
        } else if (allocation != null) {
            // The mask is set again so that it reaches a container and the result.
            launch.environment().put(NvidiaSmi.MASK, allocation);
        }
    }

    /** Older engines cannot read a UUID in the mask, so the container gets only these cards and numbers them itself. */
    @Override
    public boolean pin(Launch launch, List<Gpu> cards) {
        if (cards.stream().anyMatch(card -> card.uuid().isEmpty())) {
            return false;
        }
        List<Gpu> inside = inPciOrder(cards);
        String mask = cards.stream()
                .map(card -> Integer.toString(inside.indexOf(card)))
                .collect(Collectors.joining(","));
        launch.environment().put(NvidiaSmi.MASK, mask);
        return true;
    }

    private static List<Gpu> inPciOrder(List<Gpu> cards) {
        return cards.stream().sorted(Comparator.comparing(Gpu::pciAddress)).toList();
    }

    @Override
    public List<String> containerFlags(List<Gpu> pinned, boolean isPodman) {
        // Docker reads the value as CSV, so a list needs quotes of its own.
        String cards = pinned.isEmpty()
                ? "all"
                : inPciOrder(pinned).stream().map(Gpu::uuid).collect(Collectors.joining(",", "\"device=", "\""));
        List<String> flags =
                new ArrayList<>(isPodman ? List.of("--device", "nvidia.com/gpu=all") : List.of("--gpus", cards));
        flags.addAll(List.of("--ulimit", "memlock=-1", "--ulimit", "stack=67108864"));
        return flags;
    }

    @Override
    public GpuReader gpuReader(Map<String, String> environment) {
        return new NvidiaSmi(environment);
    }

    @Override
    public String toString() {
        return "CUDA, " + devices;
    }
}
