package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.spi.GpuReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Composes an engine, a platform and a place into one command. It starts nothing. */
public final class CommandPlanner {
    private final LaunchSpec settings;
    private final EngineTraits traits;
    private final Map<String, String> inherited = System.getenv();

    public CommandPlanner(LaunchSpec settings) {
        this.settings = settings;
        this.traits = settings.engine().traits();
    }

    String host() {
        return settings.find(LISTEN_HOST)
                .or(() -> settings.flags().value("--host"))
                .orElse("127.0.0.1");
    }

    OptionalInt givenPort() {
        String typed = settings.find(LISTEN_PORT)
                .map(String::valueOf)
                .or(() -> settings.flags().value("--port"))
                .orElse("0");
        Checks.matching("--port", typed, "\\d{1,5}|\\{port}", "1 to 65535");
        return typed.matches("0+|\\{port}")
                ? OptionalInt.empty()
                : OptionalInt.of(Checks.between("--port", Integer.parseInt(typed), 1, 65_535));
    }

    /** The version that is known without running anything. */
    public Optional<String> statedVersion() {
        return settings.find(VERSION)
                .or(() -> settings.location()
                        .pinnedVersion(
                                traits.pythonPackage().isEmpty()
                                        ? traits.program().get(0)
                                        : traits.pythonPackage()));
    }

    /** What would be run, as far as is known without running anything. */
    public Command command() {
        return new Command(preview(), settings.engine());
    }

    /** The same, given what has been found out since. An unknown version is null, and an unknown card has no name. */
    public Command commandOn(@Nullable String version, String gpuModel) {
        return new Command(preview(version, gpuModel), settings.engine());
    }

    LaunchBuilder preview() {
        return preview(statedVersion().orElse(null), "");
    }

    private LaunchBuilder preview(@Nullable String version, String gpuModel) {
        LaunchBuilder launch = asTyped(givenPort().orElse(traits.usualPort()));
        launch.gpuModel = gpuModel;
        if (version != null) {
            respell(launch, version);
        }
        settings.engine().review(launch);
        settings.location().wrap(launch, settings.platform(), "streamgauge");
        return launch;
    }

    /** Before respelling and before the place. */
    LaunchBuilder asTyped(int port) {
        LaunchBuilder launch = new LaunchBuilder(settings.engine(), settings.model(), host(), port, inherited);
        launch.arguments.words().addAll(settings.arguments());
        launch.environment.putAll(settings.environment());
        settings.removedVariables().forEach(launch::unset);
        launch.wrapper.addAll(settings.wrapper());
        launch.mounts.addAll(settings.mounts());
        launch.options = settings.options();
        launch.startTimeout = settings.get(START_TIMEOUT);
        launch.flushTime = settings.flushesOnExit() ? settings.get(STOP_GRACE) : Duration.ZERO;
        launch.portIsSet = settings.find(LISTEN_PORT).isPresent();
        launch.inContainer = settings.location() instanceof ContainerLocation;
        // What a program of the user's makes of its arguments is not known.
        if (!traits.key().isEmpty()) {
            launch.arguments.requireOneWordEach();
        }
        settings.engine().write(launch);
        launch.gpus = settings.find(GPU_COUNT).orElseGet(() -> settings.engine().gpus(launch));
        if (settings.platform() != null) {
            putOn(settings.platform(), launch);
        }
        return launch;
    }

    private void putOn(GpuPlatform platform, LaunchBuilder launch) {
        if (!traits.requiredPlatform().isEmpty() && !traits.requiredPlatform().equals(platform.name())) {
            throw new IllegalArgumentException(traits.name() + " does not run on " + platform.name()
                    + "; use the platform " + traits.requiredPlatform());
        }
        List<Integer> chosen = platform.devices().numbers();
        if (!chosen.isEmpty() && launch.gpus > chosen.size()) {
            throw new IllegalArgumentException(traits.name() + " needs " + launch.gpus + " GPUs, and devices is "
                    + chosen + "; choose more, or lower its parallel sizes");
        }
        if (launch.gpus == 0) {
            launch.gpus = chosen.size();
        }
        try {
            platform.chooseDevices(launch);
        } catch (NoSuchElementException notAllocated) {
            throw LaunchException.missing(Text.reason(notAllocated));
        }
        platform.setVariables(launch);
    }

    void respell(LaunchBuilder launch, @Nullable String version) {
        launch.version = version;
        if (!settings.get(WITHOUT_TRANSLATION)) {
            settings.engine().respell(launch);
        }
    }

    /** The engine's program asked only for its version, in the same place and on the same devices. */
    LaunchBuilder versionProbe(String uniqueName, Map<String, String> place) {
        LaunchBuilder launch = asTyped(traits.usualPort());
        launch.place = place;
        launch.program.subList(1, launch.program.size()).clear();
        launch.arguments.words().clear();
        launch.wrapper.clear();
        launch.arguments.words().addAll(traits.versionArguments());
        settings.location().wrap(launch, settings.platform(), uniqueName);
        return launch;
    }

    /** The cards that the server could see, busy or not. Empty if there is no platform, or no tool to ask. */
    public Optional<List<Gpu>> visibleGpus() {
        Optional<GpuReader> reader = gpuReader();
        try {
            return reader.isEmpty()
                    ? Optional.empty()
                    : Optional.of(reader.get().visible());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Empty if there is no platform. */
    public Optional<GpuReader> gpuReader() {
        return Optional.ofNullable(settings.platform())
                .map(platform -> platform.gpuReader(asTyped(traits.usualPort()).processEnvironment()));
    }
}
