package dev.streamgauge.spi;

import java.util.List;
import java.util.Map;

/**
 * Describes one kind of GPU and the devices chosen for a launch. Implement it to add a platform, and give Java users a
 * subclass of {@code Platform}. Recipes know the platform too if its class is public, has a constructor with no
 * parameters, and is listed in {@code META-INF/services/dev.streamgauge.spi.GpuPlatform}. An implementation must be
 * immutable.
 */
public interface GpuPlatform {
    /** What a recipe's {@code platform} calls it, such as {@code rocm}. */
    String name();

    /** The cards that were chosen. */
    Devices devices();

    /** The same platform with other cards. */
    GpuPlatform withDevices(Devices chosen);

    /** The management programs, such as {@code nvidia-smi}, of which any one on the PATH shows that a machine has this platform. */
    List<String> managementPrograms();

    /** Makes only the chosen cards visible to the server. Their number has already been checked against what the engine needs. */
    void chooseDevices(Launch launch);

    /** Sets the variables that the user asked for through this platform. A result's plan records them as the server's own. */
    default void setVariables(Launch launch) {}

    /** Reads the cards that a process with these variables can see. */
    GpuReader gpuReader(Map<String, String> environment);

    /**
     * The arguments for {@code docker run} or {@code podman run} that let a container reach the GPUs.
     *
     * @param pinned the cards that {@link #pin} was given, if it was called and succeeded; otherwise none
     */
    List<String> containerFlags(List<Gpu> pinned, boolean isPodman);

    /** Names the launch's cards by UUID, for a container that numbers them differently from this process. Returns false if it cannot. */
    default boolean pin(Launch launch, List<Gpu> cards) {
        return false;
    }
}
