package dev.streamgauge.server;

import dev.streamgauge.server.internal.Gpu;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Launchers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The one implementation of {@link Launchers}. */
final class LauncherAccess implements Launchers {
    @Override
    public Optional<LaunchSettings> settingsOf(Launcher launcher) {
        return launcher instanceof EngineLauncher<?> engine ? Optional.of(engine.copyOfSettings()) : Optional.empty();
    }

    @Override
    public Launcher launcherFor(LaunchSettings settings) {
        return new AnyEngine(settings.copy());
    }

    @Override
    public Optional<List<Gpu>> visibleGpus(LaunchSettings settings) {
        return ServerGpus.visible(new Planner(settings, System.getenv()).asTyped(settings.engine.usualPort()));
    }

    @Override
    public Finished runToEnd(LaunchSettings settings, Duration timeout) {
        return new ToolRun(settings, System.getenv()).run(timeout);
    }

    private static final class AnyEngine extends EngineLauncher<AnyEngine> {
        AnyEngine(LaunchSettings settings) {
            super(settings, AnyEngine::new);
        }
    }
}
