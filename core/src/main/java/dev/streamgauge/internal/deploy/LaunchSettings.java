package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.*;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.spi.GpuPlatform;
import java.util.List;
import java.util.Map;

/** Converts any launcher into the {@link Settings} that a run plan stores. Secrets among the settings are redacted. */
public final class LaunchSettings {
    /** Lets a launcher that does not start an engine, such as the simulator's, supply its own settings. */
    public interface Source {
        Settings planned();
    }

    private LaunchSettings() {}

    public static Settings of(Launcher launcher) {
        Object spec = launcher instanceof SpecHolder<?> holder ? Specs.of(holder) : launcher;
        if (spec instanceof LaunchSpec launch) {
            return of(launch);
        }
        if (spec instanceof Source source) {
            return source.planned();
        }
        Settings custom = Settings.of(ENGINE, ServerSettings.OWN_LAUNCHER);
        return Launchers.planOf(launcher)
                .map(plan -> withoutSecrets(
                        custom.with(ARGUMENTS, plan.command())
                                .with(VARIABLES, plan.env())
                                .with(OPTIONS, Json.copyOf(plan.files())),
                        Specs.of(plan)))
                .orElse(custom);
    }

    public static Settings of(LaunchSpec launch) {
        EngineTraits engine = launch.engine().traits();
        Settings settings = engine.key().isEmpty()
                ? Settings.of(ENGINE, ServerSettings.COMMAND)
                        .with(PROGRAM, engine.program().get(0))
                : Settings.of(ENGINE, engine.key())
                        .withIfGiven(ENGINE_MODEL, launch.model().isEmpty() ? null : launch.model());
        GpuPlatform platform = launch.platform();
        settings = settings.with(ARGUMENTS, launch.arguments())
                .with(VARIABLES, variablesOf(launch))
                .with(UNSET_VARIABLES, launch.removedVariables())
                .with(OPTIONS, launch.options())
                .with(PLATFORM, platform == null ? GpuPlatforms.NONE : platform.name())
                .with(DEVICES, platform == null ? List.of() : platform.devices().numbers())
                .with(WRAPPER, launch.wrapper())
                .plus(launch.location().planned())
                .plus(launch.settings().without(LOG_FOLDER));
        return withoutSecrets(
                settings.withoutDefaults(),
                new CommandPlanner(
                                launch.settings().has(ServerSettings.LISTEN_PORT)
                                        ? launch
                                        : launch.with(ServerSettings.LISTEN_PORT, 1))
                        .command());
    }

    /** The variables that were set through the platform, such as AITER's, count as the server's own. */
    private static Map<String, String> variablesOf(LaunchSpec launch) {
        LaunchBuilder scratch = new LaunchBuilder(launch.engine(), launch.model(), "", 0, Map.of());
        scratch.environment.putAll(launch.environment());
        if (launch.platform() != null) {
            launch.platform().setVariables(scratch);
        }
        return scratch.environment;
    }

    /**
     * Redacts the settings. Only the whole command shows which arguments are secrets, such as the one after
     * {@code --api-key}.
     */
    private static Settings withoutSecrets(Settings settings, Command command) {
        Secrets secrets = new ShellScript(command).secrets();
        Settings redacted = settings.with(ARGUMENTS, Secrets.redactedAfter("serve", settings.get(ARGUMENTS)));
        for (Setting<?> setting : List.of(ENGINE_MODEL, ARGUMENTS, VARIABLES, OPTIONS, RUN_ARGUMENTS, UV, WRAPPER)) {
            if (redacted.has(setting)) {
                Object written = Json.withTexts(redacted.written(setting), secrets::scrub);
                redacted = redacted.withWritten(setting, setting.key(), requireNonNull(written));
            }
        }
        return redacted.withoutDefaults().redacted();
    }
}
