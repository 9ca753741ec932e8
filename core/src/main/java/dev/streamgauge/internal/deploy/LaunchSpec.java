package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.spi.GpuPlatform;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds every setting of an {@code EngineLauncher}. {@link CommandPlanner} turns the spec into a command, and
 * {@link Startup} or {@link ToolRun} runs that command.
 *
 * @param model the model to serve; empty for a custom command
 * @param removedVariables inherited variables that the server must not get
 * @param options the contents of the options file, for an engine that takes such a file
 * @param settings the {@link ServerSettings} that are single values
 * @param wrapper a profiler's command, which goes in front of the engine's command inside the install location
 * @param flushesOnExit whether workers write files as they exit, and so need the whole stop grace
 * @param mounts paths that a container must see, besides those that the engine names
 * @param versions the cache that the launches of one sweep share; null if the engine is asked at every start
 * @param progress the listener for progress lines; null until a user or a runner sets one, and the lines are then
 *     logged
 */
@RecordBuilder
@RecordBuilder.Options(useUnmodifiableCollections = true)
public record LaunchSpec(
        EngineDriver engine,
        String model,
        List<String> arguments,
        Map<String, String> environment,
        List<String> removedVariables,
        Map<String, @Nullable Object> options,
        Settings settings,
        @Nullable GpuPlatform platform,
        InstallLocation location,
        List<String> wrapper,
        boolean flushesOnExit,
        List<Path> mounts,
        @Nullable VersionCache versions,
        @Nullable Consumer<String> progress)
        implements LaunchSpecBuilder.With {

    public static LaunchSpec of(EngineDriver engine, String model) {
        return LaunchSpecBuilder.builder()
                .engine(engine)
                .model(model)
                .location(InstallLocation.Installed.ON_PATH)
                .settings(Settings.NONE)
                .build();
    }

    /** Whether a setting's value is held in {@link #settings}, and not in a component of its own. */
    public static boolean isStoredInSettings(Setting<?> setting) {
        return setting.group().equals(ServerSettings.SUPERVISION)
                || List.of(
                                FleetSettings.POLICY,
                                VERSION,
                                WITHOUT_TRANSLATION,
                                GPU_COUNT,
                                LISTEN_HOST,
                                LISTEN_PORT,
                                HEALTH_ROUTE,
                                SERVER_API_KEY,
                                LOG_FOLDER)
                        .contains(setting);
    }

    public <T> T get(Setting<T> setting) {
        return settings.get(setting);
    }

    public <T> Optional<T> find(Setting<T> setting) {
        return settings.find(setting);
    }

    public <T> LaunchSpec with(Setting<T> setting, T value) {
        return withSettings(settings.with(setting, value));
    }

    public String engineName() {
        return engine.traits().name();
    }

    public Path logFolderOrTemporary() {
        return find(LOG_FOLDER).orElse(Path.of(System.getProperty("java.io.tmpdir")));
    }

    /** Returns a copy of the arguments that can be read by flag. */
    public Arguments flags() {
        return new Arguments(arguments);
    }

    public LaunchSpec editingFlags(Consumer<Arguments> edit) {
        Arguments flags = flags();
        edit.accept(flags);
        return withArguments(List.copyOf(flags.words()));
    }

    /** Sets a flag, in place of any earlier use of it. */
    public LaunchSpec withFlag(String name, Object... values) {
        return editingFlags(flags -> flags.set(name, values));
    }

    public LaunchSpec plusArguments(List<String> more) {
        return withArguments(Copies.joined(arguments, more));
    }

    public LaunchSpec plusVariables(Map<String, String> more) {
        return withEnvironment(Copies.joined(environment, more));
    }

    public LaunchSpec plusMount(Path path) {
        return withMounts(Copies.plus(mounts, path));
    }

    /** Returns a copy that uses a sweep's progress listener and log folder, unless the launcher has its own. */
    public LaunchSpec reportingTo(Consumer<String> lines, @Nullable Path sweepFolder) {
        LaunchSpec reporting = progress != null ? this : withProgress(line -> lines.accept("# " + line));
        if (sweepFolder == null || settings.has(LOG_FOLDER)) {
            return reporting;
        }
        return reporting.with(LOG_FOLDER, sweepFolder.resolve("logs"));
    }

    /** Gives a line to the progress listener, or else logs it. The line must hold no secret. */
    public void reportProgress(String line) {
        if (progress == null) {
            System.getLogger("dev.streamgauge.server").log(System.Logger.Level.INFO, line);
        } else {
            progress.accept(line);
        }
    }

    /** Returns a copy that uses a sweep's version cache, unless the launcher already has a cache. */
    public LaunchSpec sharing(VersionCache sweepVersions) {
        return versions == null ? withVersions(sweepVersions) : this;
    }

    /** Sets one value of the options file. Dots in the key lead into nested maps. */
    public LaunchSpec withOption(String dottedKey, @Nullable Object value) {
        Checks.matching("the option", dottedKey, "[\\w-]+(\\.[\\w-]+)*", "a key such as kv_cache_config.dtype");
        return withOptions(Json.withNested(options, dottedKey, Json.frozen(dottedKey, value)));
    }

    /**
     * Throws a {@link LaunchException} if the wrapper's program is not installed. A program inside a container cannot
     * be checked.
     */
    public void requireWrapper() {
        if (!wrapper.isEmpty()
                && !(location instanceof ContainerLocation)
                && Programs.find(wrapper.get(0), Copies.joined(System.getenv(), environment))
                        .isEmpty()) {
            throw LaunchException.missing(
                    wrapper.get(0) + " is not on the PATH. " + Programs.howToInstall(wrapper.get(0)));
        }
    }

    /** The generated {@code toString} of a record would show the environment variables, which may be secrets. */
    @Override
    public String toString() {
        return (engineName() + " " + model).strip();
    }
}
