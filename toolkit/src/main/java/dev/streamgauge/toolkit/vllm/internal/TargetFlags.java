package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.setting.SettingValues.set;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.toolkit.internal.GatewayFlags;
import dev.streamgauge.toolkit.internal.NotTaken;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which server, and how to reach it. */
public final class TargetFlags {
    @Option(
            names = {"--backend", "--endpoint-type"},
            paramLabel = "NAME",
            completionCandidates = Backends.class,
            description = "One of ${COMPLETION-CANDIDATES}. Default openai.")
    private @Nullable String backend;

    @Option(names = "--base-url", paramLabel = "URL", description = "Replaces --host and --port.")
    private @Nullable String baseUrl;

    @Option(names = "--host", description = "Default 127.0.0.1.")
    String host = "127.0.0.1";

    @Option(names = "--port", description = "Default 8000.")
    int port = 8000;

    @Option(names = "--endpoint", paramLabel = "PATH", description = "Default: the backend's usual route.")
    private @Nullable String route;

    /** What is spoken if neither of those two says. */
    Protocol usual = Protocols.COMPLETIONS;

    @Option(names = "--model", description = "Default: the first that /v1/models lists.")
    @Nullable
    String model;

    @Option(
            names = "--served-model-name",
            paramLabel = "NAME",
            description = "The name to send, if it differs from --model.")
    private @Nullable String servedModelName;

    @Option(
            names = "--header",
            arity = "0..*",
            paramLabel = "KEY=VALUE",
            description = "HTTP headers. The API key comes from OPENAI_API_KEY.")
    List<String> headers = new ArrayList<>();

    @Mixin
    GatewayFlags gateway = new GatewayFlags();

    static final class Backends implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Protocols.byBackend().keySet().iterator();
        }
    }

    /** vLLM makes its users set both flags for chat; here either will do. */
    Protocol protocol() {
        String path = route == null ? "" : route.replaceFirst("/?(\\?.*)?$", "");
        Optional<Protocol> byRoute = Protocols.servedAt(path);
        if (backend == null) {
            return byRoute.orElse(usual);
        }
        Protocol named =
                SettingValues.choice("--backend", NotTaken.requireTaken("--backend", backend), Protocols.byBackend());
        if (byRoute.isPresent() && !byRoute.get().equals(named)) {
            throw SettingValues.bad(
                    "--endpoint", path, "that does not suit --backend " + backend + ". Leave one of the two out");
        }
        return named;
    }

    Optional<String> sentName() {
        return Optional.ofNullable(servedModelName == null ? model : servedModelName);
    }

    String backendName() {
        return backend != null ? backend : protocol().backends().get(0);
    }

    public Endpoint address() {
        String url = baseUrl;
        if (url != null) {
            return SettingValues.named("--base-url", () -> Endpoint.of(url));
        }
        Checks.between("--port", port, 1, 65_535);
        if (!host.matches("[\\w.-]+|\\[?[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*]?")) {
            String withoutPassword = host.replaceFirst("[^/]*@", "");
            throw SettingValues.bad(
                    "--host", withoutPassword, "use a bare name or address, or give a whole URL to --base-url");
        }
        String name = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        return SettingValues.named("--host", () -> Endpoint.of("http://" + name + ":" + port));
    }

    public Endpoint configure(Endpoint address, Map<String, String> environment) {
        Endpoint endpoint = set(address, "--endpoint", route, Endpoint::route);
        endpoint = set(endpoint, "--model", model, servedModelName == null ? Endpoint::model : Endpoint::modelSource);
        endpoint = set(
                endpoint,
                "--served-model-name",
                servedModelName,
                (before, name) ->
                        Fronts.around(Fronts.specOf(before.model(name)).serving(name), Endpoint.class));
        String key = environment.getOrDefault("OPENAI_API_KEY", "");
        endpoint = set(endpoint, "OPENAI_API_KEY", key.isBlank() ? null : key, Endpoint::apiKey);

        for (Map.Entry<String, String> header :
                SettingValues.pairs("--header", headers).entrySet()) {
            endpoint = set(endpoint, "--header", header, (before, it) -> before.header(it.getKey(), it.getValue()));
        }
        return gateway.applyTo(endpoint, environment);
    }
}
