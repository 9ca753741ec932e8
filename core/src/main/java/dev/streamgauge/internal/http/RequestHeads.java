package dev.streamgauge.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Version;
import dev.streamgauge.internal.spec.EndpointSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Builds the head of each request to one server: its method, target and headers. Only one thread at a time may use it.
 */
public final class RequestHeads {
    private final EndpointSpec endpoint;
    private final String targetPrefix;
    private final Map<String, String> fixed = new LinkedHashMap<>();
    private final Map<String, String> paths = new HashMap<>();

    /** The part of a request that comes before its body. The headers are keyed by lower-case name. */
    public record Head(String method, String target, Map<String, String> headers) {
        public byte[] asHttp1() {
            StringBuilder text = new StringBuilder(256)
                    .append(method)
                    .append(' ')
                    .append(target)
                    .append(" HTTP/1.1\r\n");
            headers.forEach((name, value) ->
                    text.append(name).append(": ").append(value).append("\r\n"));
            return text.append("\r\n").toString().getBytes(UTF_8);
        }
    }

    public RequestHeads(EndpointSpec endpoint) {
        this.endpoint = endpoint;
        fixed.put("host", endpoint.address().authority());
        fixed.put("user-agent", "streamgauge/" + Version.current());
        fixed.put("accept", "*/*");
        fixed.put("accept-encoding", "identity");
        fixed.put("content-type", "application/json");
        boolean forwarded = endpoint.proxy() != null && !endpoint.address().tls() && !endpoint.http2();
        if (forwarded) {
            requireNonNull(endpoint.proxy())
                    .basicAuthorization()
                    .ifPresent(value -> fixed.put("proxy-authorization", value));
        }
        fixed.putAll(endpoint.headers());
        this.targetPrefix = forwarded ? endpoint.address().origin() : "";
    }

    public Head get(String path) {
        return head("GET", path);
    }

    public Head post(String path, int bodyLength) {
        Head head = head("POST", path);
        head.headers().put("content-length", Integer.toString(bodyLength));
        return head;
    }

    Head of(Exchange exchange) {
        String path = exchange.ownRoute() == null
                ? paths.computeIfAbsent(exchange.route(), endpoint::loadPath)
                : endpoint.withRoute(exchange.ownRoute()).loadPath("");
        Head head = exchange.body().isEmpty() ? get(path) : post(path, Exchange.lengthOf(exchange.body()));
        // A header that the user sends with every request is left as it is.
        exchange.headers().forEach(head.headers()::putIfAbsent);
        if (exchange.row().id != null) {
            head.headers().put("x-request-id", exchange.row().id);
        }
        head.headers().putAll(exchange.userHeaders());
        return head;
    }

    private Head head(String method, String path) {
        Map<String, String> headers = new LinkedHashMap<>(fixed);
        headers.putAll(endpoint.keyHeaders());
        return new Head(method, targetPrefix + path, headers);
    }
}
