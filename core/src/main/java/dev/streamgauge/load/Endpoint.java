package dev.streamgauge.load;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.KeyFile;
import dev.streamgauge.internal.spec.RenewedKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A server and how to reach it. Immutable: each method returns a copy and does no I/O. Keys,
 * passwords and header values never reach a log or a result.
 */
public final class Endpoint extends SpecHolder<EndpointSpec> {

    private static final int MAX_SERVERS = 64;

    private Endpoint(EndpointSpec spec) {
        super(spec);
    }

    /** A base URL such as {@code http://localhost:8000}. It may have a gateway's path prefix, and may end in /v1. */
    public static Endpoint of(String baseUrl) {
        return new Endpoint(EndpointSpec.at(Address.parse("the base URL", baseUrl)));
    }

    /** The base URL, without any credentials. */
    public String url() {
        return spec().address().toString();
    }

    /** The name to send as {@code model}. The default is the first that {@code /v1/models} lists. */
    public Endpoint model(String servedName) {
        return new Endpoint(
                spec().withModel(Checks.notBlank("model", servedName)).withIsServedName(false));
    }

    /** Empty if it is left to the server. */
    public Optional<String> model() {
        return Optional.ofNullable(spec().model());
    }

    /** The folder or Hub name of a model that is served under another name, where its tokenizer is looked for first. */
    public Endpoint modelSource(String pathOrHubName) {
        return new Endpoint(spec().withModelSource(Checks.notBlank("modelSource", pathOrHubName)));
    }

    /** What follows the base URL, in place of the API's usual route. It may have a query. */
    public Endpoint route(String path) {
        return new Endpoint(spec().withRoute(Checks.route(path)));
    }

    /** Sent as a bearer token. */
    public Endpoint apiKey(String key) {
        Checks.notNull("key", key);
        return new Endpoint(spec().withApiKey(key));
    }

    /**
     * For a key that expires. The supplier is called before the first request and then at this interval, on a thread apart
     * from those that measure. If a later call throws, the last key stays in use and the result has a warning.
     */
    public Endpoint apiKey(Supplier<String> key, Duration refresh) {
        Checks.notNull("key", key);
        return new Endpoint(spec().withRenewedKey(
                        new RenewedKey(Checks.notNull("key", key), Checks.positive("the key's refresh", refresh))));
    }

    /**
     * Adds a server of the same model, with this endpoint's key, route and certificates. Requests and whole conversations
     * are shared evenly among up to 64 servers, which results number from 1, the base URL's first.
     */
    public Endpoint replica(String baseUrl) {
        Address replica = Address.parse("a replica's URL", baseUrl);
        Checks.require(
                spec().servers().stream()
                        .noneMatch(server -> server.address().toString().equals(replica.toString())),
                "a replica's URL",
                replica,
                "each server once, and the base URL is one of them");
        Checks.between("the number of servers", spec().servers().size() + 1, 2, MAX_SERVERS);
        return new Endpoint(spec().withReplicas(Copies.plus(spec().replicas(), replica)));
    }

    /** Speaks HTTP/2: agreed in the TLS handshake, or from the first byte without TLS. It needs {@code io.netty:netty-codec-http2}. */
    public Endpoint http2() {
        return new Endpoint(spec().withHttp2(true));
    }

    /** Sends this header with every request, in place of any earlier one of that name. */
    public Endpoint header(String name, String value) {
        return new Endpoint(spec().withHeaders(Copies.plus(
                spec().headers(), Checks.headerName(name), Checks.headerValue("the header " + name, value))));
    }

    /** Trusts the certificates in this PEM file, in place of the JDK's. */
    public Endpoint trustStore(Path pemFile) {
        return new Endpoint(spec().withTrustStore(new KeyFile(Checks.notNull("pemFile", pemFile), null, null)));
    }

    /** Trusts the certificates in this PKCS #12 or JKS store, in place of the JDK's. */
    public Endpoint trustStore(Path keyStore, char[] password) {
        Checks.notNull("password", password);
        return new Endpoint(
                spec().withTrustStore(new KeyFile(Checks.notNull("keyStore", keyStore), null, password.clone())));
    }

    /**
     * Presents this PEM certificate, with its unencrypted PKCS #8 key, which may be in the same file. By default the JVM's
     * {@code javax.net.ssl.keyStore} is used, if it is set.
     */
    public Endpoint clientCertificate(Path pemFile, Path privateKey) {
        return new Endpoint(spec().withClientCertificate(new KeyFile(
                Checks.notNull("pemFile", pemFile), Checks.notNull("privateKey", privateKey), null)));
    }

    /** Presents the certificate in this PKCS #12 or JKS store. */
    public Endpoint clientCertificate(Path keyStore, char[] password) {
        Checks.notNull("password", password);
        return new Endpoint(spec().withClientCertificate(
                        new KeyFile(Checks.notNull("keyStore", keyStore), null, password.clone())));
    }

    /** Accepts any certificate, for any host name. */
    public Endpoint insecure() {
        return new Endpoint(spec().withInsecure(true));
    }

    /** Goes through this HTTP proxy. Proxies in the environment are ignored, because they can hold events back. */
    public Endpoint proxy(String url) {
        Address proxy = Address.parse("the proxy", url);
        Checks.require(!proxy.tls(), "the proxy", proxy, "an http:// proxy, which can carry https too");
        return new Endpoint(spec().withProxy(proxy));
    }

    /**
     * States that the model behind this service is the simulator, so that results are labelled as simulated. That is found out
     * without this, unless the simulator is in another process and its own words do not reach the client.
     */
    public Endpoint simulatedModel() {
        return new Endpoint(spec().withHasSimulatedModel(true));
    }

    /** States how many GPUs the server has, for the figures for each GPU. */
    public Endpoint gpus(int count) {
        return new Endpoint(spec().withGpus(Checks.atLeast("gpus", count, 1)));
    }

    /** For connecting, and again for a TLS handshake. The default is 30 seconds. */
    public Endpoint connectTimeout(Duration limit) {
        return new Endpoint(spec().withConnectTimeout(Checks.positive("connectTimeout", limit)));
    }

    @Override
    public String toString() {
        return url();
    }
}
