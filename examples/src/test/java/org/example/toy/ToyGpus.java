package org.example.toy;

import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.spi.GpuReader;
import dev.streamgauge.spi.Launch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A GPU platform as a stranger would add it, with four idle cards. */
public record ToyGpus(Devices devices) implements GpuPlatform {
    private static final String MASK = "TOY_VISIBLE_DEVICES";

    public ToyGpus() {
        this(Devices.ALL);
    }

    @Override
    public String name() {
        return "toy";
    }

    @Override
    public GpuPlatform withDevices(Devices chosen) {
        return new ToyGpus(chosen);
    }

    @Override
    public List<String> managementPrograms() {
        return List.of("toy-smi");
    }

    @Override
    public void chooseDevices(Launch launch) {
        if (!devices.isAll()) {
            launch.environment().put(MASK, devices.mask());
        }
    }

    @Override
    public List<String> containerFlags(List<Gpu> pinned, boolean isPodman) {
        return List.of("--device", "/dev/toy");
    }

    @Override
    public GpuReader gpuReader(Map<String, String> environment) {
        return new GpuReader() {
            @Override
            public List<Gpu> visible() throws IOException {
                return Devices.masked(sample(), Optional.ofNullable(environment.get(MASK)));
            }

            @Override
            public List<Gpu> sample() {
                return IntStream.range(0, 4)
                        .mapToObj(index -> new Gpu(index, "toy-" + index, "", "Toy card", 1024, 0, 0, 10))
                        .toList();
            }
        };
    }
}
