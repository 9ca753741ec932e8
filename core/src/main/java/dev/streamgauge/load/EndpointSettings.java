package dev.streamgauge.load;

import dev.streamgauge.internal.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The contents of an {@link Endpoint}, which changes only its own fresh copy. */
final class EndpointSettings {
    final Address address;

    @Nullable
    String route;

    @Nullable
    String model;

    @Nullable
    String modelSource;
    /** By lower-case name. */
    Map<String, String> headers = new LinkedHashMap<>();

    @Nullable
    Address proxy;

    @Nullable
    Path trustStore;

    char @Nullable [] trustStorePassword;
    boolean insecure;

    /** What a launched server was given, and so might echo. */
    List<String> hidden = List.of();

    Duration connectTimeout = Duration.ofSeconds(30);
    Duration firstTokenTimeout = Duration.ofHours(6);
    Duration idleTimeout = Duration.ofMinutes(10);

    EndpointSettings(Address address) {
        this.address = address;
    }

    EndpointSettings copy() {
        EndpointSettings copy = new EndpointSettings(address);
        copy.route = route;
        copy.model = model;
        copy.modelSource = modelSource;
        copy.headers = new LinkedHashMap<>(headers);
        copy.proxy = proxy;
        copy.trustStore = trustStore;
        copy.trustStorePassword = trustStorePassword;
        copy.insecure = insecure;
        copy.hidden = hidden;
        copy.connectTimeout = connectTimeout;
        copy.firstTokenTimeout = firstTokenTimeout;
        copy.idleTimeout = idleTimeout;
        return copy;
    }

    /** The path that takes the load, with any query. Base URLs are written both with and without their /v1. */
    String loadPath(boolean chat) {
        String tail = route != null ? route : chat ? "/v1/chat/completions" : "/v1/completions";
        String base = address.path();
        return base + (base.endsWith("/v1") && tail.startsWith("/v1/") ? tail.substring("/v1".length()) : tail);
    }

    String modelsPath() {
        return apiRoot() + "/models";
    }

    /** A route beside /v1, such as /tokenize. */
    String sidePath(String name) {
        return apiRoot().replaceFirst("/v1$", "") + name;
    }

    private String apiRoot() {
        String path = loadPath(false).replaceFirst("\\?.*", "");
        String root = path.replaceFirst("(/chat)?/completions/?$", "");
        return root.equals(path) ? address.path().replaceFirst("/v1$", "") + "/v1" : root;
    }

    /** Everything that must not be shown. */
    List<String> secretValues() {
        List<String> values = new ArrayList<>(headers.values());
        values.addAll(hidden);
        Stream.of(address, proxy)
                .filter(Objects::nonNull)
                .flatMap(Address::secrets)
                .forEach(values::add);
        for (String parameter : loadPath(false).replaceFirst("[^?]*\\??", "").split("&", -1)) {
            int equals = parameter.indexOf('=');
            if (equals > 0 && Secrets.isSecretName(parameter.substring(0, equals))) {
                values.add(parameter.substring(equals + 1));
            }
        }
        return values;
    }
}
