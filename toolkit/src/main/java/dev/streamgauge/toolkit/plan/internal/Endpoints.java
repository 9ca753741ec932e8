package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.EndpointSettings.*;
import static dev.streamgauge.internal.plan.EndpointSettings.URL;
import static dev.streamgauge.internal.setting.SettingValues.set;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.HOST;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.PORT;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.EndpointSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.KeyFile;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.load.Endpoint;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the endpoint that the values of {@link EndpointSettings} describe. It checks those settings, and takes API keys
 * and key store passwords from the environment.
 */
public final class Endpoints {
    private Endpoints() {}

    /**
     * Builds the endpoint, with keys and passwords from the environment. A missing API key is not an error here, so
     * that planning works without a key.
     */
    public static Endpoint of(Settings given, Map<String, String> environment) {
        return configure(addressOf(given), given, environment);
    }

    /** The key in the default variable is a model's, so it is taken off the endpoint of a custom API unless the user named that variable. */
    public static Endpoint suitedTo(WorkloadSpec workload, Endpoint endpoint, Settings given) {
        boolean isService = workload.parts().stream().anyMatch(WorkloadPart::hasCustomApi);
        boolean hasDefaultKey = Specs.of(endpoint).keyVariable() != null && !given.has(API_KEY_VARIABLE);
        return isService && hasDefaultKey
                ? of(given.with(API_KEY_VARIABLE, EndpointSettings.NO_KEY), System.getenv())
                : endpoint;
    }

    /** Returns an endpoint that has only its address: the URL if one was given, or else the host and the port. */
    public static Endpoint addressOf(Settings given) {
        if (given.has(URL)) {
            return SettingValues.named("--base-url", () -> Endpoint.of(given.get(URL)));
        }
        String host = given.get(HOST);
        if (!host.matches("[\\w.-]+|\\[?[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*]?")) {
            throw SettingValues.bad(
                    HOST.flag(),
                    host.replaceFirst("[^/]*@", ""),
                    "use a bare name or address, or give a whole URL to --base-url");
        }
        String name = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        return SettingValues.named(HOST.flag(), () -> Endpoint.of("http://" + name + ":" + given.get(PORT)));
    }

    /** Applies every setting but the address. */
    public static Endpoint configure(Endpoint address, Settings given, Map<String, String> environment) {
        requireTogether(given, API_KEY_REFRESH, API_KEY_COMMAND);
        requireTogether(given, CLIENT_KEY, CLIENT_CERTIFICATE);
        EndpointSpec spec = Specs.of(address)
                .withRoute(given.find(ROUTE).orElse(null))
                .withGpus(given.find(ENDPOINT_GPUS).orElse(0))
                .withHttp2(given.get(HTTP2))
                .withHasSimulatedModel(given.get(EndpointSettings.SIMULATED_MODEL))
                .withInsecure(given.get(INSECURE))
                .withConnectTimeout(given.get(CONNECT_TIMEOUT))
                .withTrustStore(given.find(TRUST_STORE)
                        .map(file -> keyFile(file, null, environment, EndpointSettings.TRUST_STORE_PASSWORD))
                        .orElse(null))
                .withClientCertificate(given.find(CLIENT_CERTIFICATE)
                        .map(file -> keyFile(
                                file,
                                given.find(CLIENT_KEY).orElse(file),
                                environment,
                                EndpointSettings.KEY_STORE_PASSWORD))
                        .orElse(null));
        if (given.has(SERVED_MODEL_NAME)) {
            spec = spec.serving(given.get(SERVED_MODEL_NAME))
                    .withModelSource(given.find(MODEL).orElse(null));
        } else if (given.has(MODEL)) {
            spec = spec.withModel(given.get(MODEL)).withIsServedName(false);
        }
        Endpoint endpoint = set(
                Specs.wrap(spec, Endpoint.class),
                PROXY.flag(),
                given.find(PROXY).orElse(null),
                Endpoint::proxy);
        for (String replica : given.get(REPLICAS)) {
            endpoint = set(endpoint, REPLICAS.flag(), replica, Endpoint::replica);
        }
        String variable = given.get(API_KEY_VARIABLE);
        if (given.has(API_KEY_COMMAND)) {
            endpoint = endpoint.apiKey(new KeyCommand(given.get(API_KEY_COMMAND)), given.get(API_KEY_REFRESH));
        } else if (!variable.equals(EndpointSettings.NO_KEY)
                && !environment.getOrDefault(variable, "").isBlank()) {
            endpoint = set(endpoint, variable, environment.get(variable), Endpoint::apiKey);
            endpoint = Specs.wrap(Specs.of(endpoint).withKeyVariable(variable), Endpoint.class);
        }
        for (Map.Entry<String, String> header : given.get(ENDPOINT_HEADERS).entrySet()) {
            endpoint = endpoint.header(header.getKey(), header.getValue());
        }
        return endpoint;
    }

    private static void requireTogether(Settings given, Setting<?> setting, Setting<?> needed) {
        if (given.has(setting) && !given.has(needed)) {
            throw SettingException.about(setting, "has no effect by itself; add " + needed.flag());
        }
    }

    private static KeyFile keyFile(
            Path file, @Nullable Path privateKey, Map<String, String> environment, String passwordVariable) {
        if (file.toString().matches("(?is).*\\.(p12|pfx|jks)")) {
            return new KeyFile(
                    file, null, environment.getOrDefault(passwordVariable, "").toCharArray());
        }
        return new KeyFile(file, privateKey, null);
    }
}
