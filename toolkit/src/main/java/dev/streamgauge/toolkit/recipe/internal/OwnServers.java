package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.internal.Json;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.ServerCommand;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.UvEnvironment;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.internal.Flags;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The servers and the accuracy check of our own YAML. */
final class OwnServers {
    private OwnServers() {}

    static Endpoint existing(Value server) {
        Endpoint endpoint = Endpoint.of(
                server.withKeys("url model api-key-env gpus").get("url").text());
        endpoint = server.find("model").isPresent()
                ? endpoint.model(server.get("model").text())
                : endpoint;
        // A missing key is the server's to refuse, so that planning needs none.
        String key = System.getenv(server.find("api-key-env").map(Value::text).orElse("OPENAI_API_KEY"));
        return key == null || key.isBlank() ? endpoint : endpoint.apiKey(key);
    }

    static DraftServer launched(Value server, Draft draft) {
        server.withKeys("engine model args env options version platform devices gpus image runtime run-args program uv"
                + " start-timeout stop-grace memory-wait allow-busy-gpus url");
        String engine = server.get("engine").oneOf("vllm", "sglang", "trtllm", "llama.cpp", "command");
        for (Map.Entry<String, String> only :
                Map.of("options", "trtllm", "version", "vllm").entrySet()) {
            if (server.find(only.getKey()).isPresent() && !engine.equals(only.getValue())) {
                throw server.get(only.getKey()).error("is for the engine " + only.getValue() + " only; use args");
            }
        }
        if (Stream.of("image", "uv", "program")
                        .filter(key ->
                                server.find(key).isPresent() && !(key.equals("program") && engine.equals("command")))
                        .count()
                > 1) {
            throw server.error("has more than one of image, uv and program; keep one");
        }
        Map<String, String> variables = new LinkedHashMap<>();
        server.find("env").ifPresent(all -> all.map().forEach((name, value) -> variables.put(name, value.variable())));
        DraftServer drafted = new DraftServer(supervised(
                server,
                ServerCommands.withVariables(engine(server, engine, draft), variables)
                        .args(words(server, "args").toArray(String[]::new))));
        drafted.platform = server.find("platform")
                .map(value -> value.oneOf("rocm", "cuda", "none"))
                .orElse(engine.equals("trtllm") ? "cuda" : "");
        drafted.devices = server.find("devices")
                .map(all -> all.items().stream().map(device -> device.whole(0)).toList())
                .orElse(List.of());
        drafted.image = server.find("image").map(Value::text).orElse(null);
        drafted.runtime = server.find("runtime")
                .map(value -> value.oneOf("docker", "podman"))
                .orElse("docker");
        drafted.runArguments = words(server, "run-args");
        return drafted;
    }

    /** A list has a word an item, and text is split as a shell would. */
    static List<String> words(Value parent, String key) {
        return parent.find(key)
                .map(value -> value.isList()
                        ? value.list().stream()
                                .map(item -> item.isMap() ? Json.toText(item.plain()) : item.text())
                                .toList()
                        : value.locating(() -> ShellLine.split(value.text())))
                .orElse(List.of());
    }

    private static EngineLauncher<?> engine(Value server, String engine, Draft draft) {
        if (engine.equals("command")) {
            return ServerCommand.of(server.get("program").text());
        }
        String model = draft.model(server.get("model").text());
        EngineLauncher<?> launcher = switch (engine) {
            case "vllm" ->
                server.find("version")
                        .map(version -> Vllm.serve(model).version(version.text()))
                        .orElse(Vllm.serve(model));
            case "sglang" -> Sglang.serve(model);
            case "llama.cpp" ->
                model.endsWith(".gguf") || Files.exists(Path.of(model))
                        ? LlamaCpp.serve(Path.of(model))
                        : LlamaCpp.serveFromHub(model);
            default -> {
                TensorRtLlm configured = TensorRtLlm.serve(model);
                for (Map.Entry<String, Value> option :
                        server.find("options").map(Value::map).orElse(Map.of()).entrySet()) {
                    configured =
                            configured.option(option.getKey(), option.getValue().plain());
                }
                yield configured;
            }
        };
        return server.find("program").isPresent()
                ? launcher.in(Place.program(Path.of(server.get("program").text())))
                : launcher;
    }

    private static EngineLauncher<?> supervised(Value server, EngineLauncher<?> base) {
        EngineLauncher<?> launcher = server.find("uv").isPresent() ? base.in(uv(server.get("uv"))) : base;
        launcher = server.find("gpus").isPresent()
                ? launcher.gpus(server.get("gpus").whole(1))
                : launcher;
        launcher = server.find("start-timeout").isPresent()
                ? launcher.startTimeout(time(server.get("start-timeout")))
                : launcher;
        launcher =
                server.find("stop-grace").isPresent() ? launcher.stopGrace(time(server.get("stop-grace"))) : launcher;
        launcher = server.find("memory-wait").isPresent()
                ? launcher.memoryWait(time(server.get("memory-wait")))
                : launcher;
        return server.flag("allow-busy-gpus", false) ? launcher.allowBusyGpus() : launcher;
    }

    private static UvEnvironment uv(Value uv) {
        if (!uv.isMap()) {
            return Place.uv(uv.texts().toArray(String[]::new));
        }
        UvEnvironment environment = Place.uv(uv.withKeys("requirements python find-links")
                .get("requirements")
                .texts()
                .toArray(String[]::new));
        environment = uv.find("python").isPresent()
                ? environment.python(uv.get("python").text())
                : environment;
        return uv.find("find-links").isPresent()
                ? environment.findLinks(uv.get("find-links").text())
                : environment;
    }

    private static Duration time(Value value) {
        return value.locating(() -> Flags.time("the time", value.text()));
    }

    static LmEval accuracy(Value check) {
        check.withKeys(
                "task few-shot limit chat-template max-output-tokens max-input-tokens max-concurrency include-path program");
        LmEval eval = check.locating(() -> LmEval.task(check.get("task").text()));
        eval = check.find("few-shot").isPresent()
                ? eval.fewShot(check.get("few-shot").whole(0))
                : eval;
        eval = check.find("limit").isPresent() ? eval.limit(check.get("limit").whole(1)) : eval;
        eval = check.flag("chat-template", false) ? eval.chatTemplate() : eval;
        eval = check.find("max-output-tokens").isPresent()
                ? eval.maxOutputTokens(check.get("max-output-tokens").whole(1))
                : eval;
        eval = check.find("max-input-tokens").isPresent()
                ? eval.maxInputTokens(check.get("max-input-tokens").whole(1))
                : eval;
        eval = check.find("max-concurrency").isPresent()
                ? eval.maxConcurrency(check.get("max-concurrency").whole(1))
                : eval;
        eval = check.find("include-path").isPresent()
                ? eval.includePath(Path.of(check.get("include-path").text()))
                : eval;
        return check.find("program").isPresent()
                ? eval.in(Place.program(Path.of(check.get("program").text())))
                : eval;
    }
}
