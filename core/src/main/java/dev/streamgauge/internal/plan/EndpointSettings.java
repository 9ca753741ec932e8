package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.ValueType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Declares the settings with which the client connects to a server that is already running. */
public final class EndpointSettings {
    public static final String KEY_STORE_PASSWORD = "STREAMGAUGE_KEYSTORE_PASSWORD";
    public static final String TRUST_STORE_PASSWORD = "STREAMGAUGE_TRUSTSTORE_PASSWORD";

    /** The value of {@link #API_KEY_VARIABLE} with which no key is sent. */
    public static final String NO_KEY = "none";

    public static final SettingGroup ENDPOINT =
            new SettingGroup("A server that is already running", Setting.Effect.POINT);

    /** These settings have no flag, because {@code --header} on the command line sets the workload's headers. */
    public static final SettingGroup RECIPE_ONLY =
            new SettingGroup("A server that is already running", Setting.Effect.POINT);

    private static final ValueType<String> URL_TEXT = TEXT.labelled("URL");

    public static final Setting<String> URL = ENDPOINT.declare("url", URL_TEXT)
            .alsoSpelled("base-url")
            .inJava("Endpoint.of")
            .help("The server's base URL, in place of --host and --port.");

    public static final Setting<String> ROUTE = ENDPOINT.declare(
                    "endpoint", TEXT.labelled("PATH").checkedBy((name, path) -> Checks.route(path)))
            .inJava("Endpoint.route")
            .help("What follows the base URL. The default is the API's usual route.");

    public static final Setting<String> MODEL = ENDPOINT.declare("model", TEXT.labelled("NAME"))
            .inJava("Endpoint.model")
            .help("The model's name. The default is the first that /v1/models lists.");

    public static final Setting<String> SERVED_MODEL_NAME = ENDPOINT.declare("served-model-name", TEXT.labelled("NAME"))
            .inJava("Endpoint.modelSource")
            .help("The name to send, if it differs from the model's.");

    public static final Setting<Integer> ENDPOINT_GPUS = ENDPOINT.declare("gpus", atLeast(1))
            .inJava("Endpoint.gpus")
            .help("How many GPUs the server has, for the figures for each GPU.");

    public static final Setting<List<String>> REPLICAS = ENDPOINT.declare("replica", listOf(URL_TEXT))
            .inJava("Endpoint.replica")
            .byDefault(List.of())
            .help("Another server of the same model, which gets an equal share. It can be repeated.");

    public static final Setting<Boolean> HTTP2 =
            ENDPOINT.declareSwitch("http2").inJava("Endpoint.http2").help("Speak HTTP/2, over TLS or as h2c.");

    public static final Setting<Boolean> SIMULATED_MODEL = ENDPOINT.declareSwitch("simulated-model")
            .inJava("Endpoint.simulatedModel")
            .help(
                    "Label the figures as simulated, for a service whose model is a simulator with scripted replies in another process.");

    public static final Setting<String> PROXY = ENDPOINT.declare("proxy", URL_TEXT)
            .inJava("Endpoint.proxy")
            .help("An HTTP proxy. Those in the environment are ignored.");

    public static final Setting<Duration> CONNECT_TIMEOUT = ENDPOINT.declare("connect-timeout", TIME)
            .inJava("Endpoint.connectTimeout")
            .byDefault(Duration.ofSeconds(30))
            .help("How long connecting may take, and again a TLS handshake.");

    public static final Setting<String> API_KEY_VARIABLE = ENDPOINT.declare("api-key-env", TEXT.labelled("NAME"))
            .inJava("Endpoint.apiKey")
            .byDefault("OPENAI_API_KEY")
            .effect(Setting.Effect.NONE)
            .help("The variable that holds the API key, or none to send no key.");

    public static final Setting<String> API_KEY_COMMAND = ENDPOINT.declare("api-key-command", TEXT.labelled("CMD"))
            .inJava("Endpoint.apiKey")
            .effect(Setting.Effect.NONE)
            .secret()
            .help("A shell command that prints the API key, in place of the variable.");

    public static final Setting<Duration> API_KEY_REFRESH = ENDPOINT.declare("api-key-refresh", TIME)
            .inJava("Endpoint.apiKey")
            .byDefault(Duration.ofMinutes(5))
            .effect(Setting.Effect.NONE)
            .help("How often that command is run again.");

    public static final Setting<Boolean> INSECURE = ENDPOINT.declareSwitch("insecure")
            .inJava("Endpoint.insecure")
            .effect(Setting.Effect.NONE)
            .help("Accept any TLS certificate.");

    public static final Setting<Path> TRUST_STORE = ENDPOINT.declare("trust-store", PATH)
            .inJava("Endpoint.trustStore")
            .effect(Setting.Effect.NONE)
            .help("Trust these certificates: PEM, or a .p12 or .jks with its password in " + TRUST_STORE_PASSWORD
                    + ".");

    public static final Setting<Path> CLIENT_CERTIFICATE = ENDPOINT.declare("client-cert", PATH)
            .inJava("Endpoint.clientCertificate")
            .effect(Setting.Effect.NONE)
            .help("Present this certificate: PEM, or a .p12 or .jks with its password in " + KEY_STORE_PASSWORD + ".");

    public static final Setting<Path> CLIENT_KEY = ENDPOINT.declare("client-key", PATH)
            .inJava("Endpoint.clientCertificate")
            .effect(Setting.Effect.NONE)
            .help("The certificate's private key in PEM, if that is in another file.");

    /** Whether an API key was sent. The key itself is never stored. */
    public static final Setting<Boolean> SENDS_API_KEY =
            ENDPOINT.declareSwitch("sends-api-key").effect(Setting.Effect.NONE).recordedOnly();

    public static final Setting<Map<String, String>> ENDPOINT_HEADERS = RECIPE_ONLY
            .declare("header", PAIRS.checkedBy(WorkloadSettings::checkedHeaders))
            .inJava("Endpoint.header")
            .byDefault(Map.of())
            .secret()
            .help("HTTP headers for every request to this server.");

    private EndpointSettings() {}
}
