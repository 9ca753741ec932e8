package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.GpuPlatform;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * Looks up the GPU platforms that the modules on the class path provide as services. Recipes and command-line flags
 * choose a platform by name through this class. It also detects the machine's platform by which management tool is on
 * the PATH.
 */
public final class GpuPlatforms {
    /** The name by which a recipe or a flag chooses no platform. */
    public static final String NONE = "none";

    private static final List<GpuPlatform> ALL = ServiceLoader.load(GpuPlatform.class).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparing(GpuPlatform::name))
            .toList();

    private GpuPlatforms() {}

    /** Every name that a platform can be chosen by, {@link #NONE} last. */
    public static List<String> names() {
        return Stream.concat(ALL.stream().map(GpuPlatform::name), Stream.of(NONE))
                .toList();
    }

    /** The name of the platform whose management tool is on the PATH, or {@link #NONE}. */
    public static String installed() {
        return ALL.stream()
                .filter(platform -> platform.managementPrograms().stream()
                        .anyMatch(program ->
                                Programs.find(program, System.getenv()).isPresent()))
                .map(GpuPlatform::name)
                .findFirst()
                .orElse(NONE);
    }

    /**
     * Returns the named platform, limited to the given devices. Devices that are given with no platform are selected
     * through CUDA's variable, which ROCm obeys too.
     */
    public static Optional<GpuPlatform> named(String name, List<Integer> devices) {
        String wanted = name.equals(NONE) && !devices.isEmpty() ? "cuda" : name;
        Devices chosen = devices.isEmpty()
                ? Devices.ALL
                : Devices.of(devices.stream().mapToInt(Integer::intValue).toArray());
        return ALL.stream()
                .filter(platform -> platform.name().equals(wanted))
                .map(platform -> platform.withDevices(chosen))
                .findFirst();
    }
}
