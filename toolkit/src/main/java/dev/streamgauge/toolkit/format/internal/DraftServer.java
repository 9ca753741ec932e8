package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.GpuPlatforms;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.server.Container;
import dev.streamgauge.server.Place;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.toolkit.internal.LaunchFlags;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a server of a {@link RecipeDraft}, and makes its final launch by applying the flags of {@code run} and choosing
 * the GPU platform and the place. The platform and the place are kept apart from the launch until then, so that those
 * flags can replace them.
 */
public final class DraftServer {
    private static final List<String> VISIBLE_DEVICES_VARIABLES =
            List.of("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES");

    final LaunchSpec spec;

    /**
     * This is rocm, cuda or none. If it is empty, the server's variables decide, and failing that this machine does.
     */
    public String platform;

    public List<Integer> devices = List.of();

    @Nullable
    String image;

    String runtime = "docker";
    List<String> runArguments = List.of();

    /** This names the GPU that the recipe was written for, such as mi300x. It is empty if the recipe does not say. */
    public String gpu = "";

    DraftServer(LaunchSpec spec) {
        this.spec = spec;
        this.platform = spec.engine().traits().requiredPlatform();
    }

    /**
     * Returns the launch with the flags of {@code run} applied. If {@code chosen} is empty, the server gets all visible
     * GPUs.
     */
    public LaunchSpec finish(RecipeOptions options, List<Integer> chosen, Consumer<String> progress) {
        Map<String, String> variables =
                new LinkedHashMap<>(Copies.joined(spec.environment(), options.addedVariables()));
        spec.removedVariables().forEach(variables::remove);
        Optional<GpuPlatform> gpus = GpuPlatforms.named(platformFor(variables.keySet()), chosen);
        if (!options.devices().isEmpty()) {
            variables.keySet().removeAll(VISIBLE_DEVICES_VARIABLES);
        }
        return spec.withEnvironment(variables)
                .withPlatform(gpus.orElse(null))
                .withLocation(location(options))
                .plusArguments(options.addedArguments())
                .withSettings(spec.settings().plus(options.supervision()))
                .reportingTo(progress, options.out());
    }

    private InstallLocation location(RecipeOptions options) {
        String named = options.image() != null ? options.image() : image;
        if (options.place() == null && named == null) {
            return spec.location();
        }
        Place place = LaunchFlags.place(Objects.requireNonNullElse(options.place(), runtime), named);
        return Specs.of(
                place instanceof Container container ? container.runArgs(runArguments.toArray(String[]::new)) : place);
    }

    private String platformFor(Set<String> variables) {
        if (!platform.isEmpty()) {
            return platform;
        }
        if (variables.stream().anyMatch(name -> name.matches("(HIP|ROCR|HSA|VLLM_ROCM)_.*|.*AITER.*"))) {
            return "rocm";
        }

        boolean needsGpu = spec.engine().traits().needsGpu();
        boolean choosesGpus = !devices.isEmpty()
                || spec.find(ServerSettings.GPU_COUNT).orElse(0) > 0
                || !Collections.disjoint(variables, VISIBLE_DEVICES_VARIABLES);
        return needsGpu || choosesGpus ? GpuPlatforms.installed() : GpuPlatforms.NONE;
    }
}
