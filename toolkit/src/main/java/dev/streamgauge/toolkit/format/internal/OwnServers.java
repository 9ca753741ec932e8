package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ServerSettings.*;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.GpuPlatforms;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.CommandEngine;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.internal.fleet.RouterEngine;
import dev.streamgauge.internal.plan.PlanSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.simulator.SimulatorSpec;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.UvEnvironment;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.accuracy.internal.EvalSpec;
import dev.streamgauge.toolkit.yaml.internal.Value;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the servers and the accuracy check of Streamgauge's own YAML format, for {@link OwnFormat}. It checks each
 * server's keys against its engine, and builds an endpoint, a simulator or a launch from them.
 */
final class OwnServers {

    private OwnServers() {}

    /**
     * Returns the keys that a server with this engine takes. A null engine stands for a server that is already running.
     */
    static List<Setting<?>> keysOf(@Nullable String engine) {
        return PlanSettings.offered(PlanSettings.ofServer(engine));
    }

    /** Reads a server once, and returns a function that assigns the server to a point. */
    static Consumer<DraftPoint> read(Value server, RecipeDraft draft) {
        if (server.find("url").or(() -> server.find("base-url")).isPresent()) {
            DraftPoint first = new DraftPoint("", server.place());
            first.callEndpoint(SettingKeys.read(server, keysOf(null)));
            return point -> {
                point.endpoint = first.endpoint;
                point.endpointSettings = first.endpointSettings;
            };
        }
        if (DraftFleet.isDescribedBy(server)) {
            DraftFleet fleet = DraftFleet.read(server, draft);
            return point -> point.fleet = fleet;
        }
        if (isSimulator(server)) {
            Simulator simulator = simulator(server);
            return point -> point.simulator = simulator;
        }
        DraftServer launched = launched(server, draft);
        return point -> point.server = launched;
    }

    static boolean isSimulator(Value server) {
        return server.text(ENGINE.key()).orElse("").equalsIgnoreCase(SimulatorSettings.ENGINE_KEY);
    }

    /** {@code otherKeys} are those that the caller reads itself. */
    static Simulator simulator(Value server, String... otherKeys) {
        Settings given = SettingKeys.read(server, keysOf(SimulatorSettings.ENGINE_KEY), otherKeys);
        return Specs.wrap(new SimulatorSpec(given.without(ENGINE)), Simulator.class);
    }

    static DraftServer launched(Value server, RecipeDraft draft, String... otherKeys) {
        Settings given = SettingKeys.read(
                server,
                keysOf(ServerSettings.COMMAND),
                Copies.plus(List.of(otherKeys), UV.key()).toArray(String[]::new));
        String key = server.get(ENGINE.key())
                .oneOf(Copies.joined(
                        Engines.traits().map(EngineTraits::key).toList(),
                        List.of(SimulatorSettings.ENGINE_KEY, ServerSettings.COMMAND)));
        return drafted(
                server,
                given,
                Engines.ALL.stream()
                        .filter(each -> each.traits().key().equals(key))
                        .findFirst()
                        .orElse(null),
                draft);
    }

    /** Reads a fleet's router. Its engine may be named as the engine that it comes with, as in "vllm". */
    static DraftServer router(Value router, RecipeDraft draft) {
        Settings given = SettingKeys.read(router, DraftFleet.ROUTER_KEYS, UV.key());
        Map<String, RouterEngine> known = new LinkedHashMap<>();
        Stream.of(RouterEngine.values())
                .forEach(engine -> known.put(engine.traits().key(), engine));
        Stream.of(RouterEngine.values())
                .forEach(engine -> known.put(engine.name().toLowerCase(Locale.ROOT), engine));
        return drafted(
                router,
                given,
                known.get(router.get(ENGINE.key())
                        .oneOf(Copies.plus(List.copyOf(known.keySet()), ServerSettings.COMMAND))),
                draft);
    }

    private static DraftServer drafted(Value server, Settings given, @Nullable EngineDriver engine, RecipeDraft draft) {
        requireSupported(server, OPTIONS, engine, EngineTraits::takesOptions);
        requireSupported(server, VERSION, engine, EngineTraits::takesVersion);
        requireSupported(server, ENGINE_MODEL, engine, traits -> true);
        // For a custom command, "program" names what to run and not where an engine is installed.
        List<Setting<?>> places = engine == null ? List.of(IMAGE, UV) : List.of(IMAGE, UV, PROGRAM);
        if (places.stream()
                        .filter(place -> server.find(place.key()).isPresent())
                        .count()
                > 1) {
            throw server.error("has more than one of image, uv and program; keep one");
        }
        given.get(VARIABLES).keySet().forEach(Checks::variableName);
        LaunchSpec launch = engine == null
                ? LaunchSpec.of(new CommandEngine(server.get(PROGRAM.key()).text()), "")
                : ofEngine(server, given, engine, draft);
        Optional<InstallLocation> uv = server.find(UV.key()).map(value -> Specs.of(uv(value)));
        DraftServer drafted = new DraftServer(launch.withLocation(uv.orElse(launch.location()))
                .withArguments(given.get(ARGUMENTS))
                .withEnvironment(given.get(VARIABLES))
                .withRemovedVariables(given.get(UNSET_VARIABLES))
                .withSettings(given.only(LaunchSpec::isStoredInSettings)));
        server.find(PLATFORM.key()).ifPresent(name -> drafted.platform = name.oneOf(GpuPlatforms.names()));
        drafted.devices = given.get(DEVICES);
        drafted.image = given.find(IMAGE).orElse(null);
        drafted.runtime = given.get(RUNTIME);
        drafted.runArguments = given.get(RUN_ARGUMENTS);
        return drafted;
    }

    /** Refuses a key that only other engines support. The engine is null for a custom command. */
    private static void requireSupported(
            Value server, Setting<?> setting, @Nullable EngineDriver engine, Predicate<EngineTraits> takes) {
        if (server.find(setting.key()).isPresent() && (engine == null || !takes.test(engine.traits()))) {
            String supporters =
                    Engines.traits().filter(takes).map(EngineTraits::key).collect(Collectors.joining(", "));
            throw server.get(setting.key()).error("is for the engine " + supporters + " only; use args");
        }
    }

    private static LaunchSpec ofEngine(Value server, Settings given, EngineDriver engine, RecipeDraft draft) {
        String model = engine instanceof RouterEngine
                ? ""
                : Checks.notBlank(
                        "model", draft.model(server.get(ENGINE_MODEL.key()).text()));
        LaunchSpec launch = LaunchSpec.of(engine.forModel("", model), model);
        for (Map.Entry<String, @Nullable Object> option : given.get(OPTIONS).entrySet()) {
            launch = launch.withOption(option.getKey(), option.getValue());
        }
        given.find(VERSION).ifPresent(engine::checkVersion);
        return launch.withLocation(program(server).orElse(InstallLocation.Installed.ON_PATH));
    }

    private static Optional<InstallLocation> program(Value parent) {
        return parent.find("program").map(file -> new InstallLocation.Installed(Path.of(file.text())));
    }

    private static UvEnvironment uv(Value uv) {
        if (!uv.isMap()) {
            return Place.uv(uv.texts().toArray(String[]::new));
        }
        Value requirements = uv.withKeys("requirements python find-links exclude-newer install-args")
                .get("requirements");
        UvEnvironment environment = Place.uv(requirements.texts().toArray(String[]::new));
        environment = uv.text("python").map(environment::python).orElse(environment);
        environment = uv.text("find-links").map(environment::findLinks).orElse(environment);
        List<String> more = uv.find("install-args").map(SettingKeys::words).orElse(List.of());
        environment = environment.installArgs(more.toArray(String[]::new));
        Optional<Value> limit = uv.find("exclude-newer");
        return limit.isPresent() ? environment.installArgs("--exclude-newer", date(limit.get())) : environment;
    }

    /**
     * Returns the date with a time in UTC. uv reads a bare date in the local time zone, so nodes could otherwise get
     * different packages.
     */
    private static String date(Value limit) {
        try {
            return limit.text().contains("T")
                    ? OffsetDateTime.parse(limit.text()).toInstant().toString()
                    : LocalDate.parse(limit.text()) + "T23:59:59Z";
        } catch (DateTimeParseException e) {
            throw limit.error("is \"" + Text.oneLine(limit.text(), 40)
                    + "\"; write a date with its year first, such as 2025-04-10");
        }
    }

    static LmEval accuracy(Value check) {
        Settings given = SettingKeys.read(check, RecipeSettings.ACCURACY.all());
        EvalSpec defaults =
                Specs.of(check.locating(() -> LmEval.task(check.get(TASK.key()).text())));
        return Specs.wrap(
                defaults.withFewShot(given.find(FEW_SHOT).orElse(null))
                        .withLimit(given.find(QUESTION_LIMIT).orElse(null))
                        .withChatTemplate(given.get(ASKS_AS_CHAT))
                        .withMaxOutputTokens(given.find(ANSWER_TOKENS).orElse(null))
                        .withMaxInputTokens(given.find(QUESTION_TOKENS).orElse(null))
                        .withMaxConcurrency(given.find(QUESTIONS_AT_ONCE).orElse(defaults.maxConcurrency()))
                        .withIncludePath(given.find(TASK_FOLDER).orElse(null))
                        .withLocation(given.find(EVAL_PROGRAM)
                                .map(InstallLocation.Installed::new)
                                .orElse(null)),
                LmEval.class);
    }
}
