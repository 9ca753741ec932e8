package dev.streamgauge.server.internal;

import dev.streamgauge.server.Container;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.Platform;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The contents of an engine launcher, which changes only its own fresh copy. */
public final class LaunchSettings {
    /** Where progress goes until a user or a runner takes it. */
    @SuppressWarnings("UnnecessaryLambda") // Compared by identity.
    public static final Consumer<String> LOGGED =
            line -> System.getLogger("dev.streamgauge.server").log(System.Logger.Level.INFO, line);

    public final Engine engine;
    /** Empty for a command of the user's. */
    public final String model;

    public Arguments arguments = new Arguments(List.of());
    public Map<String, String> environment = new LinkedHashMap<>();
    /** For engines that take a file of options; nested maps are never changed in place. */
    public Map<String, @Nullable Object> options = new LinkedHashMap<>();

    public @Nullable String host;
    /** A profiler's command, which goes in front of the engine's inside its place. */
    public List<String> wrapper = List.of();

    /** Whether workers write files as they exit, and so need the whole stop grace. */
    public boolean flushesOnExit;

    /** Paths that a container must see, besides those that the engine names. */
    public List<Path> mounts = new ArrayList<>();

    /** 0 for a free one. */
    public int port;

    public @Nullable String apiKey;
    public @Nullable String healthRoute;
    /** 0 to work it out from the engine's arguments. */
    public int gpus;

    public @Nullable Platform platform;
    public Place place = Place.onPath();
    public @Nullable String version;
    public boolean translate = true;
    public boolean checkBusy = true;
    public Duration startTimeout = Duration.ofMinutes(60);
    public Duration stopGrace = Duration.ofSeconds(30);
    public Duration memoryWait = Duration.ofMinutes(15);
    public @Nullable Path logFolder;
    public Consumer<String> progress = LOGGED;

    public LaunchSettings(Engine engine, String model) {
        this.engine = engine;
        this.model = model;
    }

    /** What to install, if the wrapper's program is not there. One in a container cannot be looked for. */
    public Optional<String> missingWrapper(Map<String, String> inherited) {
        Map<String, String> variables = new HashMap<>(inherited);
        variables.putAll(environment);
        return wrapper.stream()
                .limit(1)
                .filter(program -> !(place instanceof Container)
                        && Programs.find(program, variables).isEmpty())
                .findAny()
                .map(program -> program + " is not on the PATH. " + Programs.howToInstall(program));
    }

    public LaunchSettings copy() {
        return copyFor(engine);
    }

    /** The same place, devices, variables and arguments for another program. */
    public LaunchSettings copyFor(Engine other) {
        LaunchSettings copy = new LaunchSettings(other, model);
        copy.wrapper = wrapper;
        copy.flushesOnExit = flushesOnExit;
        copy.mounts = new ArrayList<>(mounts);
        copy.arguments = new Arguments(arguments.words());
        copy.environment = new LinkedHashMap<>(environment);
        copy.options = new LinkedHashMap<>(options);
        copy.host = host;
        copy.port = port;
        copy.apiKey = apiKey;
        copy.healthRoute = healthRoute;
        copy.gpus = gpus;
        copy.platform = platform;
        copy.place = place;
        copy.version = version;
        copy.translate = translate;
        copy.checkBusy = checkBusy;
        copy.startTimeout = startTimeout;
        copy.stopGrace = stopGrace;
        copy.memoryWait = memoryWait;
        copy.logFolder = logFolder;
        copy.progress = progress;
        return copy;
    }
}
