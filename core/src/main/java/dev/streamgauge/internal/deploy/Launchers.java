package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.ServerCommand;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Converts between public launchers and their {@link LaunchSpec}s, for code that changes or describes a launch without
 * knowing its engine.
 */
public final class Launchers {
    private Launchers() {}

    /** Returns the launcher's spec, or nothing if the launcher is not an {@link EngineLauncher}. */
    public static Optional<LaunchSpec> specOf(@Nullable Launcher launcher) {
        return launcher instanceof EngineLauncher<?> engine ? Optional.of(Specs.of(engine)) : Optional.empty();
    }

    /** Wraps a spec in a launcher. {@link ServerCommand} adds nothing to its spec, so it can wrap any engine's spec. */
    public static EngineLauncher<?> of(LaunchSpec spec) {
        return Specs.wrap(spec, ServerCommand.class);
    }

    /** Returns the launcher's plan, or nothing if the launcher does not describe its command. */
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
