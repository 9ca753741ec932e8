package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Composes an engine, a platform and a place into one command. It starts nothing. */
final class Planner {
    private final LaunchSettings settings;
    private final Map<String, String> inherited;

    Planner(LaunchSettings settings, Map<String, String> inherited) {
        this.settings = settings;
        this.inherited = inherited;
    }

    String host() {
        return settings.host != null
                ? settings.host
                : settings.arguments.value("--host").orElse("127.0.0.1");
    }

    OptionalInt givenPort() {
        String typed = settings.port > 0
                ? Integer.toString(settings.port)
                : settings.arguments.value("--port").orElse("0");
        if (!typed.matches("\\d{1,5}|\\{port}")) {
            throw new IllegalArgumentException("--port is \"" + typed + "\"; use 1 to 65535");
        }
        return typed.matches("0+|\\{port}")
                ? OptionalInt.empty()
                : OptionalInt.of(Checks.between("--port", Integer.parseInt(typed), 1, 65_535));
    }

    /** The version that is known without running anything. */
    Optional<String> statedVersion() {
        return Optional.ofNullable(settings.version)
                .or(() -> settings.place.pinnedVersion(settings.engine.program().get(0)));
    }

    Launch preview() {
        Launch launch = asTyped(givenPort().orElse(settings.engine.usualPort()));
        statedVersion().ifPresent(version -> respell(launch, version));
        settings.place.wrap(launch, "streamgauge");
        return launch;
    }

    /** Before respelling and before the place. */
    Launch asTyped(int port) {
        Launch launch = new Launch(settings, host(), port, inherited);
        settings.engine.write(launch);
        launch.gpus = settings.gpus > 0 ? settings.gpus : settings.engine.gpus(launch);
        if (settings.platform != null) {
            settings.platform.amend(launch);
        }
        return launch;
    }

    void respell(Launch launch, @Nullable String version) {
        if (settings.translate) {
            settings.engine.respell(launch, version);
        }
    }

    /** The engine's program asked only for its version, in the same place and on the same devices. */
    Launch versionProbe(String uniqueName) {
        Launch launch = asTyped(settings.engine.usualPort());
        launch.program.subList(1, launch.program.size()).clear();
        launch.arguments.words().clear();
        launch.wrapper.clear();
        launch.arguments.words().addAll(settings.engine.versionArguments());
        settings.place.wrap(launch, uniqueName);
        return launch;
    }
}
