package dev.streamgauge.internal.spec;

import static dev.streamgauge.internal.plan.EndpointSettings.*;
import static dev.streamgauge.internal.plan.EndpointSettings.URL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.FoundSecret;
import dev.streamgauge.internal.plan.EndpointSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Settings;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the state of a public {@code Endpoint}, and derives from it the paths and headers that requests use and an
 * endpoint for each replica. It also gives the settings that a plan records for the server, and lists the secrets that
 * must be redacted.
 *
 * @param route replaces the protocol's default route
 * @param isServedName whether {@code model} is only what the server calls its model, and so is never looked up on the
 *     Hub
 * @param headers by lower-case name
 * @param hidden the secrets that a launched server was given, and so might echo
 * @param keyVariable the environment variable that the API key came from; null if it came from anywhere else
 * @param keyHeader a second header that also carries the API key
 * @param replicas the servers besides the one at {@code address}
 * @param gpus 0 unless the user states how many the server has
 * @param launch the settings with which Streamgauge started the server; null if it did not
 */
@RecordBuilder
public record EndpointSpec(
        Address address,
        @Nullable String route,
        @Nullable String model,
        boolean isServedName,
        @Nullable String modelSource,
        Map<String, String> headers,
        @Nullable Address proxy,
        @Nullable KeyFile trustStore,
        @Nullable KeyFile clientCertificate,
        boolean insecure,
        List<String> hidden,
        Duration connectTimeout,
        @Nullable RenewedKey renewedKey,
        @Nullable String keyVariable,
        @Nullable String keyHeader,
        List<Address> replicas,
        boolean http2,
        boolean hasSimulatedModel,
        int gpus,
        @Nullable Settings launch)
        implements EndpointSpecBuilder.With {
    private static final String BEARER = "Bearer ";

    public static EndpointSpec at(Address address) {
        Map<String, String> headers = address.basicAuthorization()
                .map(value -> Map.of("authorization", value))
                .orElse(Map.of());
        return EndpointSpecBuilder.builder()
                .address(address)
                .headers(headers)
                .hidden(List.of())
                .connectTimeout(Settings.NONE.get(EndpointSettings.CONNECT_TIMEOUT))
                .replicas(List.of())
                .build();
    }

    public EndpointSpec withApiKey(String key) {
        return withHeaders(Copies.plus(headers, "authorization", BEARER + Checks.apiKey(key.strip())))
                .withRenewedKey(null);
    }

    /** Returns an endpoint for each server, starting with this endpoint and followed by its replicas. */
    public List<EndpointSpec> servers() {
        return Stream.concat(Stream.of(this), replicas.stream().map(this::ofReplica))
                .toList();
    }

    private EndpointSpec ofReplica(Address replica) {
        return withAddress(replica)
                .withHeaders(Copies.joined(headers, at(replica).headers()));
    }

    /** The headers that carry the key as it is now, if it is renewed or goes in a second header. */
    public Map<String, String> keyHeaders() {
        String key = renewedKey == null && keyHeader == null ? null : apiKey().orElse(null);
        if (key == null) {
            return Map.of();
        }
        Map<String, String> bearer = Map.of("authorization", BEARER + key);
        return keyHeader == null || headers.containsKey(keyHeader) ? bearer : Copies.plus(bearer, keyHeader, key);
    }

    public Optional<String> apiKey() {
        return renewedKey != null
                ? renewedKey.recent().stream().findFirst()
                : Optional.ofNullable(headers.get("authorization"))
                        .filter(value -> value.startsWith(BEARER))
                        .map(value -> value.substring(BEARER.length()));
    }

    /** The path that takes the load, with any query. Base URLs are written both with and without their /v1. */
    public String loadPath(String defaultRoute) {
        String tail = Objects.requireNonNullElse(route, defaultRoute);
        String base = address.path();
        return (tail.startsWith("/v1/") || (route == null && tail.startsWith("/api/"))
                        ? base.replaceFirst("/v1$", "")
                        : base)
                + tail;
    }

    public String modelsPath() {
        return apiRoot() + "/models" + query();
    }

    public String modelPath(String name) {
        return apiRoot() + "/models/"
                + URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%2F", "/") + query();
    }

    /** Returns this endpoint with the name by which the server knows its model. */
    public EndpointSpec serving(String servedName) {
        return withModel(servedName).withIsServedName(true);
    }

    /**
     * Returns the query of the user's route. A gateway that needs a query on one route, such as an API version, needs
     * it on the other routes too.
     */
    private String query() {
        return Objects.toString(route, "").replaceFirst("[^?]*", "");
    }

    /** Returns the path of a route that is not under /v1, such as /tokenize. */
    public String sidePath(String name) {
        return apiRoot().replaceFirst("/v1$", "") + name;
    }

    /**
     * Returns the path under which the API's routes lie. A route that the user set may show that a gateway keeps the
     * whole API under another prefix.
     */
    private String apiRoot() {
        String path = loadPath("/v1/completions").replaceFirst("\\?.*", "");
        String root = path.replaceFirst("/((chat/)?completions|responses|messages|embeddings|rerank)/?$", "");
        return root.equals(path) ? address.path().replaceFirst("/v1$", "") + "/v1" : root;
    }

    /** What a plan records of the server: how it was started if Streamgauge started it, and otherwise how it is reached. */
    public Settings planned() {
        if (launch != null) {
            return launch;
        }
        boolean sendsKey = renewedKey != null || apiKey().isPresent();
        Map<String, String> otherHeaders = new LinkedHashMap<>(headers);
        otherHeaders.keySet().removeIf(name -> sendsKey && name.equals("authorization"));
        boolean hasTwoNames = isServedName || modelSource != null;
        return Settings.of(URL, address.toString())
                .withIfGiven(ROUTE, route)
                .withIfGiven(MODEL, hasTwoNames ? modelSource : model)
                .withIfGiven(SERVED_MODEL_NAME, hasTwoNames ? model : null)
                .withIfGiven(ENDPOINT_GPUS, gpus > 0 ? gpus : null)
                .with(REPLICAS, replicas.stream().map(Address::toString).toList())
                .with(HTTP2, http2)
                .with(EndpointSettings.SIMULATED_MODEL, hasSimulatedModel)
                .withIfGiven(PROXY, proxy == null ? null : proxy.toString())
                .with(EndpointSettings.CONNECT_TIMEOUT, connectTimeout)
                .with(INSECURE, insecure)
                .withIfGiven(TRUST_STORE, trustStore == null ? null : trustStore.path())
                .withIfGiven(CLIENT_CERTIFICATE, clientCertificate == null ? null : clientCertificate.path())
                .withIfGiven(CLIENT_KEY, clientCertificate == null ? null : clientCertificate.privateKey())
                .with(ENDPOINT_HEADERS, otherHeaders)
                .with(SENDS_API_KEY, sendsKey)
                .withoutDefaults()
                .withIfGiven(API_KEY_VARIABLE, keyVariable);
    }

    /** Whether this is a simulator that Streamgauge started. */
    public boolean isSimulator() {
        return launch != null && launch.find(ServerSettings.ENGINE).equals(Optional.of(SimulatorSettings.ENGINE_KEY));
    }

    /** Everything that must not be shown. */
    public List<String> secretValues() {
        List<String> values = new ArrayList<>(headers.values());
        values.addAll(hidden);
        if (renewedKey != null) {
            values.addAll(renewedKey.recent());
        }
        Stream.concat(Stream.of(address, proxy), replicas.stream())
                .filter(Objects::nonNull)
                .flatMap(Address::secrets)
                .forEach(values::add);
        String path = Objects.toString(route, "");
        for (FoundSecret secret : FoundSecret.in(path)) {
            values.addAll(List.of(secret.valueIn(path), Address.decoded(secret.valueIn(path))));
        }
        return values;
    }

    /** The generated {@code toString} would show the headers, which may hold secrets. */
    @Override
    public String toString() {
        return address.toString();
    }
}
