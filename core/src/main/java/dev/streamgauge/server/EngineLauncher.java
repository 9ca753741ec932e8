package dev.streamgauge.server;

import static dev.streamgauge.internal.plan.ServerSettings.*;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.LaunchPreparer;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Startup;
import dev.streamgauge.internal.engine.ExternalEngine;
import dev.streamgauge.internal.monitor.Monitors;
import dev.streamgauge.spi.Engine;
import dev.streamgauge.spi.Launch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings that every engine's launcher has. It is immutable: each setting returns a copy and does no I/O. A
 * module that adds an {@link Engine} extends this class. Use {@link ServerCommand} for any other program, and implement
 * {@link Launcher} for any other way of starting a server.
 *
 * @param <S> the launcher's own type
 */
public abstract class EngineLauncher<S extends EngineLauncher<S>> extends SpecHolder<LaunchSpec> implements Launcher {

    private final Function<LaunchSpec, S> copier;

    EngineLauncher(LaunchSpec spec, Function<LaunchSpec, S> copier) {
        super(spec);
        this.copier = copier;
    }

    /** A subclass has one private constructor, which takes a state and passes itself as {@code constructor}. */
    protected EngineLauncher(State state, Function<State, S> constructor) {
        this(state.spec, spec -> constructor.apply(new State(spec)));
    }

    /** Everything that has been set on a launcher. A subclass only passes it on. */
    public static final class State {
        private final LaunchSpec spec;

        private State(LaunchSpec spec) {
            this.spec = spec;
        }

        /** The state of a launcher that serves this model and has no other setting yet. */
        public static State of(Engine engine, String model) {
            return new State(LaunchSpec.of(new ExternalEngine(engine), Checks.notBlank("model", model)));
        }
    }

    /**
     * Adds arguments as they are, one word in each string; no shell reads them. A host or port among them is honoured.
     */
    public final S args(String... arguments) {
        Checks.notNull("arguments", arguments);
        return with(spec().plusArguments(List.of(arguments)));
    }

    /** Sets a variable. The server also inherits this JVM's, except in a container. */
    public final S env(String name, String value) {

        return with(spec().plusVariables(Map.of(Checks.variableName(name), requireNonNull(value, name))));
    }

    /** Keeps a variable of this JVM from the server. */
    public final S unset(String name) {
        return with(spec().withRemovedVariables(Copies.plus(spec().removedVariables(), Checks.variableName(name))));
    }

    /** Sets the address to listen on. The default, 127.0.0.1, keeps the server off the network. */
    public final S host(String host) {
        return with(spec().with(LISTEN_HOST, host));
    }

    /** Sets the port to listen on; the default is a free port. A start is refused if the port is already in use. */
    public final S port(int port) {
        return with(spec().with(LISTEN_PORT, port));
    }

    /** Chooses the GPUs. Without a platform, no GPUs are checked or sampled. */
    public final S on(Platform platform) {
        return with(spec().withPlatform(Specs.of(Checks.notNull("platform", platform))));
    }

    /** Where the engine is installed; the default is {@link Place#onPath}. */
    public final S in(Place place) {
        return with(spec().withLocation(Specs.of(Checks.notNull("place", place))));
    }

    /** States how many GPUs the server uses, where that does not follow from its parallel sizes. */
    public final S gpus(int count) {
        return with(spec().with(GPU_COUNT, count));
    }

    /** Limits the time for installing, and separately the time for becoming ready. The default is 60 minutes. */
    public final S startTimeout(Duration limit) {
        return with(spec().with(START_TIMEOUT, limit));
    }

    /** How long the server has between TERM and KILL. The default is 30 seconds. */
    public final S stopGrace(Duration limit) {
        return with(spec().with(STOP_GRACE, limit));
    }

    /** How long closing waits for the GPUs' memory to be free again. The default is 15 minutes. */
    public final S memoryWait(Duration limit) {
        return with(spec().with(MEMORY_WAIT, limit));
    }

    /** Starts even if the GPUs are in use, which the result then notes. */
    public final S allowBusyGpus() {
        return with(spec().with(ALLOW_BUSY_GPUS, true));
    }

    /** Where each start writes a new log. The default is {@code logs} in a runner's folder, or else the temporary folder. */
    public final S logFolder(Path folder) {
        return with(spec().with(LOG_FOLDER, folder));
    }

    /**
     * Sets a listener that gets a line at each step of starting, and every 15 seconds while the model loads. By default
     * a runner prints the lines, or else they are logged at INFO.
     */
    public final S onProgress(Consumer<String> listener) {
        return with(spec().withProgress(Checks.notNull("listener", listener)));
    }

    /**
     * Returns what {@link #start} would run. If no port is set, the plan shows the engine's default port. Settings are
     * respelled only for a stated or pinned version.
     */
    @Override
    public final LaunchPlan plan() {
        return new LaunchPlan(new CommandPlanner(spec()).command());
    }

    @Override
    public final RunningServer start() {
        Startup.Started started = new Startup(spec()).start();
        return new RunningServer(started, test -> Monitors.watching(started, test));
    }

    @Override
    public final Map<String, String> identify() {
        return new LaunchPreparer(spec()).identify();
    }

    final S with(LaunchSpec changed) {
        return copier.apply(changed);
    }

    /** Sets a flag, in place of any earlier use of it. */
    protected final S flag(String name, Object... values) {
        return with(spec().withFlag(name, values));
    }

    /** Sets one of the {@link Launch#options}. Dots in the key lead into nested maps. */
    protected final S withOption(String dottedKey, @Nullable Object value) {
        return with(spec().withOption(dottedKey, value));
    }

    /** Returns the value if it is 1 or more, and otherwise throws an error that names the setting. */
    protected static int count(String setting, int value) {
        return Checks.atLeast(setting, value, 1);
    }

    /** Returns the value if it is above 0 and at most 1, and otherwise throws an error that names the setting. */
    protected static double share(String setting, double value) {
        Checks.require(value > 0 && value <= 1, setting, value, "a share above 0 and at most 1");
        return value;
    }

    @Override
    public final String toString() {
        return spec().toString();
    }
}
