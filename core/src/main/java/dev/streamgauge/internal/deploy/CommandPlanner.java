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

/**
 * Builds a server's command from the engine, GPU platform and install location of a {@link LaunchSpec}. Dry runs and
 * real starts both use this class, which never starts the server itself. It also checks that the port is valid and that
 * the platform and devices suit the engine, builds the command that asks for the engine's version, and lists the GPUs
 * that the server could see.
 */
public final class CommandPlanner {
    private final LaunchSpec spec;
    private final EngineTraits traits;
    private final Map<String, String> inherited = System.getenv();

    public CommandPlanner(LaunchSpec spec) {
        this.spec = spec;
        this.traits = spec.engine().traits();
    }

    public String host() {
        return spec.find(LISTEN_HOST).or(() -> spec.flags().value("--host")).orElse("127.0.0.1");
    }

    public OptionalInt givenPort() {
        String typed = spec.find(LISTEN_PORT)
                .map(String::valueOf)
                .or(() -> spec.flags().value("--port"))
                .orElse("0");
        Checks.matching("--port", typed, "\\d{1,5}|\\{port}", "1 to 65535");
        if (typed.matches("0+|\\{port}")) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(Checks.between("--port", Integer.parseInt(typed), 1, 65_535));
    }

    /** Returns the engine version that the user stated or that the install location pins, without running anything. */
    public Optional<String> statedVersion() {
        String packageName = traits.pythonPackage().isEmpty() ? traits.program().get(0) : traits.pythonPackage();
        return spec.find(VERSION).or(() -> spec.location().pinnedVersion(packageName));
    }

    /** Returns the command that would run, as far as it can be known without running anything. */
    public Command command() {
        return new Command(preview(), spec.engine());
    }

    /**
     * Returns the command for a detected engine version and GPU model. Pass null for an unknown version, and an empty
     * string for an unknown GPU model.
     */
    public Command commandOn(@Nullable String version, String gpuModel) {
        return new Command(preview(version, gpuModel), spec.engine());
    }

    LaunchBuilder preview() {
        return preview(statedVersion().orElse(null), "");
    }

    private LaunchBuilder preview(@Nullable String version, String gpuModel) {
        LaunchBuilder launch = untranslated(givenPort().orElse(traits.defaultPort()));
        launch.gpuModel = gpuModel;
        if (version != null) {
            translate(launch, version);
        }
        spec.engine().review(launch);
        // The workers of a fleet each have a port, and their containers cannot share a name.
        spec.location().wrap(launch, spec.platform(), launch.portIsSet ? "streamgauge-" + launch.port : "streamgauge");
        return launch;
    }

    /** Builds the launch as the user configured it, before version translation and before the location wraps it. */
    LaunchBuilder untranslated(int port) {
        LaunchBuilder launch = new LaunchBuilder(spec.engine(), spec.model(), host(), port, inherited);
        launch.arguments.words().addAll(spec.arguments());
        launch.environment.putAll(spec.environment());
        spec.removedVariables().forEach(launch::unset);
        launch.wrapper.addAll(spec.wrapper());
        launch.mounts.addAll(spec.mounts());
        launch.options = spec.options();
        launch.startTimeout = spec.get(START_TIMEOUT);
        launch.flushTime = spec.flushesOnExit() ? spec.get(STOP_GRACE) : Duration.ZERO;
        launch.portIsSet = spec.find(LISTEN_PORT).isPresent();
        launch.inContainer = spec.location() instanceof ContainerLocation;
        // A custom program may parse its arguments in any way, so only a known engine's arguments are checked.
        if (!traits.key().isEmpty()) {
            launch.arguments.requireSeparateValues();
        }
        spec.engine().write(launch);
        launch.gpus = spec.find(GPU_COUNT).orElseGet(() -> spec.engine().gpus(launch));
        if (spec.platform() != null) {
            applyPlatform(spec.platform(), launch);
        }
        return launch;
    }

    private void applyPlatform(GpuPlatform platform, LaunchBuilder launch) {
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

    void translate(LaunchBuilder launch, @Nullable String version) {
        launch.version = version;
        if (!spec.get(WITHOUT_TRANSLATION)) {
            spec.engine().translate(launch);
        }
    }

    /** Builds a launch that only prints the engine's version, in the server's install location and on its devices. */
    LaunchBuilder versionProbe(String uniqueName, Map<String, String> installMetadata) {
        LaunchBuilder launch = untranslated(traits.defaultPort());
        launch.installMetadata = installMetadata;
        launch.program.subList(1, launch.program.size()).clear();
        launch.arguments.words().clear();
        launch.wrapper.clear();
        launch.arguments.words().addAll(traits.versionArguments());
        spec.location().wrap(launch, spec.platform(), uniqueName);
        return launch;
    }

    /**
     * Returns the GPUs that the server could see, busy or not. The result is empty if there is no platform, or if its
     * management tool fails.
     */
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

    /** Returns a reader for the server's GPUs, or nothing if the launch has no platform. */
    public Optional<GpuReader> gpuReader() {
        return Optional.ofNullable(spec.platform())
                .map(platform ->
                        platform.gpuReader(untranslated(traits.defaultPort()).processEnvironment()));
    }
}
