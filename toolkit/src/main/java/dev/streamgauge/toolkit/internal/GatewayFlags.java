package dev.streamgauge.toolkit.internal;

import static dev.streamgauge.internal.setting.SettingValues.set;

import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.load.Endpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to get through a gateway to a server that is already running. Recipes take the same names as keys of a server. */
public final class GatewayFlags {
    private static final String KEY_STORE_PASSWORD = "STREAMGAUGE_KEYSTORE_PASSWORD";
    private static final String TRUST_STORE_PASSWORD = "STREAMGAUGE_TRUSTSTORE_PASSWORD";
    private static final String USUAL_REFRESH = "5m";

    @Option(
            names = "--replica",
            paramLabel = "URL",
            description = "Another server of the same model, which gets an equal share. Repeatable.")
    public List<String> replicas = new ArrayList<>();

    @Option(names = "--http2", description = "Speak HTTP/2, over TLS or as h2c.")
    public boolean http2;

    @Option(
            names = "--api-key-command",
            paramLabel = "CMD",
            description = "A shell command that prints a key, in place of OPENAI_API_KEY.")
    public @Nullable String keyCommand;

    @Option(
            names = "--api-key-refresh",
            paramLabel = "TIME",
            description = "How often that is run again. Default " + USUAL_REFRESH + ".")
    public @Nullable String keyRefresh;

    @Option(names = "--insecure", description = "Accept any TLS certificate.")
    public boolean insecure;

    @Option(
            names = "--trust-store",
            paramLabel = "FILE",
            description = "Trust these certificates: PEM, or a .p12 or .jks with its password in "
                    + TRUST_STORE_PASSWORD + ".")
    public @Nullable Path trustStore;

    @Option(
            names = "--client-cert",
            paramLabel = "FILE",
            description =
                    "Present this certificate: PEM, or a .p12 or .jks with its password in " + KEY_STORE_PASSWORD + ".")
    public @Nullable Path certificate;

    @Option(names = "--client-key", paramLabel = "PEM", description = "Its key, if that is in another file.")
    public @Nullable Path privateKey;

    @Option(names = "--proxy", paramLabel = "URL", description = "An HTTP proxy. Those in the environment are ignored.")
    public @Nullable String proxy;

    public Endpoint applyTo(Endpoint base, Map<String, String> environment) {
        if (keyRefresh != null && keyCommand == null) {
            throw SettingValues.bad(
                    "--api-key-refresh", keyRefresh, "add --api-key-command, which is what it runs again");
        }
        if (privateKey != null && certificate == null) {
            throw SettingValues.bad("--client-key", privateKey, "add --client-cert");
        }
        Endpoint endpoint = set(insecure ? base.insecure() : base, "--proxy", proxy, Endpoint::proxy);
        endpoint = http2 ? endpoint.http2() : endpoint;
        for (String replica : replicas) {
            endpoint = set(endpoint, "--replica", replica, Endpoint::replica);
        }
        if (keyCommand != null) {
            endpoint = endpoint.apiKey(
                    new KeyCommand(keyCommand),
                    SettingValues.time("--api-key-refresh", Objects.requireNonNullElse(keyRefresh, USUAL_REFRESH)));
        }
        if (trustStore != null) {
            endpoint = isStore(trustStore)
                    ? endpoint.trustStore(
                            trustStore,
                            environment.getOrDefault(TRUST_STORE_PASSWORD, "").toCharArray())
                    : endpoint.trustStore(trustStore);
        }
        if (certificate == null) {
            return endpoint;
        }
        return isStore(certificate)
                ? endpoint.clientCertificate(
                        certificate,
                        environment.getOrDefault(KEY_STORE_PASSWORD, "").toCharArray())
                : endpoint.clientCertificate(certificate, Objects.requireNonNullElse(privateKey, certificate));
    }

    private static boolean isStore(Path file) {
        return file.toString().matches("(?is).*\\.(p12|pfx|jks)");
    }
}
