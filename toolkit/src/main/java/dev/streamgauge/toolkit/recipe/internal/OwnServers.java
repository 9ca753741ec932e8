package dev.streamgauge.toolkit.recipe.internal;

import static dev.streamgauge.internal.plan.ServerSettings.ARGUMENTS;
import static dev.streamgauge.internal.plan.ServerSettings.DEVICES;
import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static dev.streamgauge.internal.plan.ServerSettings.ENGINE_MODEL;
import static dev.streamgauge.internal.plan.ServerSettings.IMAGE;
import static dev.streamgauge.internal.plan.ServerSettings.OPTIONS;
import static dev.streamgauge.internal.plan.ServerSettings.PLATFORM;
import static dev.streamgauge.internal.plan.ServerSettings.PROGRAM;
import static dev.streamgauge.internal.plan.ServerSettings.RUNTIME;
import static dev.streamgauge.internal.plan.ServerSettings.RUN_ARGUMENTS;
import static dev.streamgauge.internal.plan.ServerSettings.UNSET_VARIABLES;
import static dev.streamgauge.internal.plan.ServerSettings.UV;
import static dev.streamgauge.internal.plan.ServerSettings.VARIABLES;
import static dev.streamgauge.internal.plan.ServerSettings.VERSION;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.GpuPlatforms;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Site;
import dev.streamgauge.internal.engine.CommandEngine;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.UvEnvironment;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.accuracy.internal.EvalSpec;
import dev.streamgauge.toolkit.internal.GatewayFlags;
import dev.streamgauge.toolkit.yaml.internal.Value;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The servers and the accuracy check of our own YAML. */
final class OwnServers {

    private OwnServers() {}

    static Endpoint existing(Value server) {
        Endpoint endpoint = Endpoint.of(server.withKeys(
                        "url model api-key-env gpus endpoint replica http2 api-key-command api-key-refresh insecure trust-store client-cert client-key proxy")
                .get("url")
                .text());
        endpoint = server.text("model").map(endpoint::model).orElse(endpoint);
        // A missing key is the server's to refuse, so that planning needs none.
        String key = System.getenv(server.text("api-key-env").orElse("OPENAI_API_KEY"));
        endpoint = server.text("endpoint").map(endpoint::route).orElse(endpoint);
        return gateway(server).applyTo(key == null || key.isBlank() ? endpoint : endpoint.apiKey(key), System.getenv());
    }

    private static GatewayFlags gateway(Value server) {
        GatewayFlags gateway = new GatewayFlags();
        gateway.replicas = server.find("replica").map(Value::texts).orElse(List.of());
        gateway.http2 = server.flag("http2", false);
        gateway.insecure = server.flag("insecure", false);
        gateway.keyCommand = server.text("api-key-command").orElse(null);
        gateway.keyRefresh = server.text("api-key-refresh").orElse(null);
        gateway.trustStore = server.text("trust-store").map(Path::of).orElse(null);
        gateway.certificate = server.text("client-cert").map(Path::of).orElse(null);
        gateway.privateKey = server.text("client-key").map(Path::of).orElse(null);
        gateway.proxy = server.text("proxy").orElse(null);
        return gateway;
    }

    static DraftServer launched(Value server, Draft draft) {
        Settings given = SettingKeys.read(
                server, SettingGroup.offeredBy(ServerSettings.LAUNCH, ServerSettings.SUPERVISION), UV.key());
        String key = server.get(ENGINE.key())
                .oneOf(Copies.plus(Engines.traits().map(EngineTraits::key).toList(), ServerSettings.COMMAND));
        EngineDriver engine = Engines.ALL.stream()
                .filter(each -> each.traits().key().equals(key))
                .findFirst()
                .orElse(null);
        requireTaken(server, OPTIONS, engine, EngineTraits::takesOptions);
        requireTaken(server, VERSION, engine, EngineTraits::takesVersion);
        requireTaken(server, ENGINE_MODEL, engine, traits -> true);
        // The program of a command is what it runs, and not a place.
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
        Optional<Site> uv = server.find(UV.key()).map(value -> Fronts.specOf(uv(value)));
        DraftServer drafted = new DraftServer(launch.withSite(uv.orElse(launch.site()))
                .withArguments(given.get(ARGUMENTS))
                .withEnvironment(given.get(VARIABLES))
                .withRemovedVariables(given.get(UNSET_VARIABLES))
                .withSettings(given.only(LaunchSpec::keepsAmongSettings)));
        server.find(PLATFORM.key()).ifPresent(name -> drafted.platform = name.oneOf(GpuPlatforms.names()));
        drafted.devices = given.get(DEVICES);
        drafted.image = given.find(IMAGE).orElse(null);
        drafted.runtime = given.get(RUNTIME);
        drafted.runArguments = given.get(RUN_ARGUMENTS);
        return drafted;
    }

    /** Refuses a key that only other engines take. The engine is null for a command of the user's. */
    private static void requireTaken(
            Value server, Setting<?> setting, @Nullable EngineDriver engine, Predicate<EngineTraits> takes) {
        if (server.find(setting.key()).isPresent() && (engine == null || !takes.test(engine.traits()))) {
            String takers =
                    Engines.traits().filter(takes).map(EngineTraits::key).collect(Collectors.joining(", "));
            throw server.get(setting.key()).error("is for the engine " + takers + " only; use args");
        }
    }

    private static LaunchSpec ofEngine(Value server, Settings given, EngineDriver engine, Draft draft) {
        String model = Checks.notBlank(
                "model", draft.model(server.get(ENGINE_MODEL.key()).text()));
        LaunchSpec launch = LaunchSpec.of(engine.forModel("", model), model);
        for (Map.Entry<String, @Nullable Object> option : given.get(OPTIONS).entrySet()) {
            launch = launch.withOption(option.getKey(), option.getValue());
        }
        given.find(VERSION).ifPresent(engine::checkVersion);
        return launch.withSite(program(server).orElse(Site.Installed.ON_PATH));
    }

    private static Optional<Site> program(Value parent) {
        return parent.find("program").map(file -> new Site.Installed(Path.of(file.text())));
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

    /** With a time, since uv would read a bare date in the local zone, and nodes may then get different packages. */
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
        check.withKeys(
                "task few-shot limit chat-template max-output-tokens max-input-tokens max-concurrency include-path program");
        EvalSpec usual =
                Fronts.specOf(check.locating(() -> LmEval.task(check.get("task").text())));
        EvalSpec given = usual.withFewShot(whole(check, "few-shot", 0))
                .withLimit(whole(check, "limit", 1))
                .withChatTemplate(check.flag("chat-template", false))
                .withMaxOutputTokens(whole(check, "max-output-tokens", 1))
                .withMaxInputTokens(whole(check, "max-input-tokens", 1))
                .withMaxConcurrency(check.whole("max-concurrency", 1, usual.maxConcurrency()))
                .withIncludePath(check.text("include-path").map(Path::of).orElse(null))
                .withSite(program(check).orElse(null));
        return Fronts.around(given, LmEval.class);
    }

    private static @Nullable Integer whole(Value parent, String key, int minimum) {
        return parent.find(key).map(value -> value.whole(minimum)).orElse(null);
    }
}
