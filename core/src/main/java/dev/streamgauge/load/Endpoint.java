package dev.streamgauge.load;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.load.internal.Endpoints;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * An OpenAI-compatible server and how to reach it. Immutable: each method returns a copy and does no I/O. Keys,
 * passwords and header values never reach a log or a result.
 */
public final class Endpoint {
    static {
        Endpoints.ACCESS.set(new EndpointAccess());
    }

    private final EndpointSettings settings;

    private Endpoint(EndpointSettings settings) {
        this.settings = settings;
    }

    /** A base URL such as {@code http://localhost:8000}. It may have a gateway's path prefix, and may end in /v1. */
    public static Endpoint of(String baseUrl) {
        EndpointSettings settings = new EndpointSettings(Address.parse("the base URL", baseUrl));
        settings.address.basicAuthorization().ifPresent(value -> settings.headers.put("authorization", value));
        return new Endpoint(settings);
    }

    /** The base URL, without any credentials. */
    public String url() {
        return settings.address.toString();
    }

    /** The name to send as {@code model}. The default is the first that {@code /v1/models} lists. */
    public Endpoint model(String servedName) {
        return with(copy -> copy.model = Checks.notBlank("model", servedName));
    }

    /** Empty if it is left to the server. */
    public Optional<String> model() {
        return Optional.ofNullable(settings.model);
    }

    /** The folder or Hub name of a model that is served under another name, where its tokenizer is looked for first. */
    public Endpoint modelSource(String pathOrHubName) {
        return with(copy -> copy.modelSource = Checks.notBlank("modelSource", pathOrHubName));
    }

    /** What follows the base URL, in place of {@code /v1/completions} or {@code /v1/chat/completions}. */
    public Endpoint route(String path) {
        return with(copy -> copy.route = checkedRoute(path));
    }

    static String checkedRoute(String path) {
        if (!path.matches("/[!-~&&[^#]]*")) {
            throw new IllegalArgumentException("the route is \"" + Text.oneLine(path.replaceFirst("\\?.*", "?..."), 200)
                    + "\"; use a path with no spaces that starts with a slash, such as /v1/completions");
        }
        return path;
    }

    /** Sent as a bearer token. */
    public Endpoint apiKey(String key) {
        return header(
                "Authorization",
                "Bearer "
                        + Checks.headerValue(
                                "the API key",
                                Checks.notBlank("the API key", key).strip()));
    }

    /** Sends this header with every request, in place of any earlier one of that name. */
    public Endpoint header(String name, String value) {
        return with(copy -> copy.headers.put(Checks.headerName(name), Checks.headerValue("the header " + name, value)));
    }

    /** Trusts the certificates in this PEM file, in place of the JDK's. */
    public Endpoint trustStore(Path pemFile) {
        return with(copy -> {
            copy.trustStore = requireNonNull(pemFile, "pemFile");
            copy.trustStorePassword = null;
        });
    }

    /** Trusts the certificates in this PKCS #12 or JKS store, in place of the JDK's. */
    public Endpoint trustStore(Path keyStore, char[] password) {
        return with(copy -> {
            copy.trustStore = requireNonNull(keyStore, "keyStore");
            copy.trustStorePassword = password.clone();
        });
    }

    /** Accepts any certificate, for any host name. */
    public Endpoint insecure() {
        return with(copy -> copy.insecure = true);
    }

    /** Goes through this HTTP proxy. Proxies in the environment are ignored, because they can hold events back. */
    public Endpoint proxy(String url) {
        Address proxy = Address.parse("the proxy", url);
        if (proxy.tls()) {
            throw new IllegalArgumentException(
                    "the proxy is " + proxy + "; use an http:// proxy, which can carry https too");
        }
        return with(copy -> copy.proxy = proxy);
    }

    /** For connecting, and again for a TLS handshake. The default is 30 seconds. */
    public Endpoint connectTimeout(Duration limit) {
        return with(copy -> copy.connectTimeout = Checks.positive("connectTimeout", limit));
    }

    Endpoint firstTokenTimeout(Duration limit) {
        return with(copy -> copy.firstTokenTimeout = Checks.positive("firstTokenTimeout", limit));
    }

    Endpoint idleTimeout(Duration limit) {
        return with(copy -> copy.idleTimeout = Checks.positive("idleTimeout", limit));
    }

    Endpoint hiding(List<String> secrets) {
        return with(copy -> copy.hidden = secrets);
    }

    EndpointSettings settings() {
        return settings;
    }

    private Endpoint with(Consumer<EndpointSettings> change) {
        EndpointSettings copy = settings.copy();
        change.accept(copy);
        return new Endpoint(copy);
    }

    @Override
    public String toString() {
        return url();
    }
}
