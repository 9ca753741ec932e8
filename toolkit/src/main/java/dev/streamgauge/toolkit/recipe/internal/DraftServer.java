package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.server.Container;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Launchers;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.internal.LaunchFlags;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A server as its recipe gives it, with its platform and place kept apart so that flags can replace them. */
final class DraftServer {
    private static final List<String> MASKS =
            List.of("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES");

    Launcher launcher;

    /** rocm, cuda or none; empty to go by the variables, and then by this machine. */
    String platform = "";

    List<Integer> devices = List.of();

    @Nullable
    String image;

    String runtime = "docker";
    List<String> runArguments = List.of();

    /** The GPU that the recipe was written for, such as mi300x; empty if it does not say. */
    String gpu = "";

    DraftServer(Launcher launcher) {
        this.launcher = launcher;
    }

    /** With the flags applied. {@code devices} may be empty, for all that are visible. */
    Launcher finish(RecipeOptions options, List<Integer> chosen, Consumer<String> progress) {
        LaunchSettings settings = Launchers.get().settingsOf(launcher).orElse(null);
        if (settings == null) {
            return launcher;
        }
        settings.environment.putAll(options.addedVariables());
        String kind = platformOf(settings);
        if (!options.devices.isEmpty()) {
            settings.environment.keySet().removeAll(MASKS);
        }
        settings.platform = LaunchFlags.platform(kind, chosen).orElse(null);
        if (options.place != null || options.image != null || image != null) {
            Place place = LaunchFlags.place(
                    Objects.requireNonNullElse(options.place, runtime), options.image != null ? options.image : image);
            settings.place = place instanceof Container container
                    ? container.runArgs(runArguments.toArray(String[]::new))
                    : place;
        }
        settings.arguments.words().addAll(options.addedArguments());
        settings.startTimeout = options.startTimeout == null
                ? settings.startTimeout
                : Flags.time("--start-timeout", options.startTimeout);
        settings.stopGrace =
                options.stopGrace == null ? settings.stopGrace : Flags.time("--stop-grace", options.stopGrace);
        settings.memoryWait =
                options.memoryWait == null ? settings.memoryWait : Flags.time("--memory-wait", options.memoryWait);
        settings.checkBusy &= !options.allowBusyGpus;
        settings.logFolder = options.out == null ? null : options.out.resolve("logs");
        settings.progress = line -> progress.accept("# " + line);
        return Launchers.get().launcherFor(settings);
    }

    private String platformOf(LaunchSettings settings) {
        if (!platform.isEmpty()) {
            return platform;
        }
        if (settings.environment.keySet().stream()
                .anyMatch(name -> name.matches("(HIP|ROCR|HSA|VLLM_ROCM)_.*|.*AITER.*"))) {
            return "rocm";
        }
        // llama.cpp and other programs may well be CPU builds.
        return settings.engine.name().matches("vLLM|SGLang")
                        || !devices.isEmpty()
                        || !Collections.disjoint(settings.environment.keySet(), MASKS)
                ? LaunchFlags.installedPlatform()
                : "none";
    }
}
