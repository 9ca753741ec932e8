package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.ServerCommand;
import java.util.Optional;
import java.util.OptionalInt;

/** Between launchers and their specs, for what changes or describes a launch without knowing its engine. */
public final class Launchers {
    private Launchers() {}

    /** Empty for a launcher that is not an engine's. */
    public static Optional<LaunchSpec> specOf(Launcher launcher) {
        return launcher instanceof EngineLauncher<?> engine ? Optional.of(Specs.of(engine)) : Optional.empty();
    }

    /** The front for a user's own command adds nothing to its spec, so it can stand for any engine. */
    public static EngineLauncher<?> of(LaunchSpec spec) {
        return Specs.wrap(spec, ServerCommand.class);
    }

    /** Empty if the launcher does not say what it runs. */
    public static Optional<LaunchPlan> planOf(Launcher launcher) {
        try {
            return Optional.of(launcher.plan());
        } catch (UnsupportedOperationException undescribed) {
            return Optional.empty();
        }
    }

    public static OptionalInt contextLength(Launcher launcher) {
        return planOf(launcher).map(LaunchPlan::contextLength).orElse(OptionalInt.empty());
    }
}
