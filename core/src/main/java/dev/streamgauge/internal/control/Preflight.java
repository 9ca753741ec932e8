package dev.streamgauge.internal.control;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.http.Connection;
import dev.streamgauge.internal.http.EndpointRefusal;
import dev.streamgauge.internal.http.NotHttp2;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.reading.SimulatorMark;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.RefusedFields;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.Request;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Checks a server before a run, to find problems that would make every request fail, and says how to fix them. It
 * resolves the model from the server's list, and returns what it learned as a {@link ServerInfo}. If told to, it waits
 * until the server is ready, and only then sends test requests. It also checks that this client's open-file limit
 * allows the run's connections.
 */
public final class Preflight {
    private static final Duration MODELS_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final int SPARE_FILES = 64;
    private static final Pattern CERTIFICATE_REFUSED =
            Pattern.compile("(?i)SSL certificate (was sent|error)|certificate_required|bad_certificate|unknown_ca");

    private final EndpointSpec endpoint;
    private final ControlClient control;
    private final StopSignal stop;
    private final RunAnnotations annotations;

    public Preflight(EndpointSpec endpoint, ControlClient control, StopSignal stop, RunAnnotations annotations) {
        this.endpoint = endpoint;
        this.control = control;
        this.stop = stop;
        this.annotations = annotations;
    }

    public ServerInfo check(WorkloadPart workload, Duration readyTimeout) {
        long giveUpAt = System.nanoTime() + readyTimeout.toNanos();
        while (true) {
            try {
                boolean waiting = !readyTimeout.isZero();
                if (workload.hasCustomApi()) {
                    return reachService(waiting);
                }
                ServerInfo server = inspect(waiting);
                if (!waiting) {
                    return server;
                }
                long leftNanos = Math.max(giveUpAt - System.nanoTime(), RETRY_PAUSE.toNanos());
                sendTestRequest(server.model(), workload, Duration.ofNanos(leftNanos));
                // The list of models may have been filled in while the test request waited.
                return server.header() == null && server.maxModelLen() == 0 ? inspect(true) : server;
            } catch (EndpointRefusal e) {
                if (!e.unavailable || readyTimeout.isZero()) {
                    throw e;
                }
                if (System.nanoTime() - giveUpAt > 0) {
                    throw new EndpointRefusal(
                            true, "Not ready after " + Text.time(readyTimeout.toNanos()) + ". " + e.getMessage());
                }
                stop.sleep(RETRY_PAUSE);
            }
        }
    }

    /** A service need have no route but its own, so it is only connected to. If the caller waits for it, any answer at its base URL will do but a gateway's error. */
    private ServerInfo reachService(boolean waiting) {
        try {
            control.requireReachable();
            int status = waiting
                    ? control.get(endpoint.address().path() + "/", MODELS_TIMEOUT)
                            .status()
                            .code()
                    : 200;
            if (status >= 502 && status <= 504) {
                throw refusal(true, endpoint.address() + " answers HTTP " + status);
            }
        } catch (IOException e) {
            throw unreachable(e);
        }
        return uncheckedService();
    }

    /** A service chooses its own model, so the name is empty unless the user gave one. */
    public ServerInfo uncheckedService() {
        return ServerInfo.named(Objects.toString(endpoint.model(), ""));
    }

    public ServerInfo unchecked(String why, boolean mayChange) {
        if (endpoint.model() == null) {
            throw refusal(
                    mayChange, "The model's name is not known, since " + why + "; set it (--model, or Endpoint.model)");
        }
        return ServerInfo.named(endpoint.model());
    }

    private ServerInfo inspect(boolean waiting) {
        ControlClient.Reply reply;
        try {
            reply = control.get(endpoint.modelsPath(), MODELS_TIMEOUT);
        } catch (ControlClient.NoReply e) {
            return unchecked(endpoint.modelsPath() + " gave " + e.getMessage(), waiting);
        } catch (IOException e) {
            throw unreachable(e);
        }
        requireAccess(reply);
        if (reply.status().code() == 503 || reply.status().code() == 529) {
            String fix = "Wait for it (--ready-check-timeout-sec, or LoadTest.waitUntilReady)";
            throw refusal(true, endpoint.address() + " is not ready (" + reply + "). " + fix);
        }
        List<?> listed = modelsIn(reply);
        if (listed.isEmpty()) {
            if (reply.status().code() == 200 && reply.json() == null) {
                return unchecked(endpoint.modelsPath() + " gave no JSON that can be read", waiting);
            }
            return unchecked(endpoint.modelsPath() + " lists no model (HTTP " + reply.status() + ")", waiting);
        }
        return describe(choose(listed), listed, reply.server());
    }

    private ServerInfo describe(Object entry, List<?> listed, @Nullable String serverHeader) {
        // An adapter's entry has no context length, so the length comes from its base model's entry.
        Object base = listed.stream()
                .filter(other -> idOf(other).equals(Json.at(entry, "parent")))
                .<Object>map(other -> other)
                .findFirst()
                .orElse(entry);
        return new ServerInfo(
                endpoint.model() != null ? endpoint.model() : idOf(entry),
                Json.at(base, "root") instanceof String root ? root : null,
                Json.at(base, "max_model_len") instanceof Integer length ? length : 0,
                Json.at(base, "meta", "n_vocab") instanceof Integer size ? size : 0,
                serverHeader,
                Json.at(entry, "owned_by") instanceof String owner ? owner : "",
                listed.stream().map(Preflight::idOf).toList());
    }

    private static List<?> modelsIn(ControlClient.Reply reply) {
        return Json.at(reply.json(), "data") instanceof List<?> data
                ? data.stream()
                        .filter(entry -> Json.at(entry, "id") instanceof String)
                        .toList()
                : List.of();
    }

    /**
     * Returns the entry of {@code /v1/models} for the endpoint's model, or else the first entry. It is used to set up
     * another program that will call the server.
     */
    public static Map<?, ?> listedModel(EndpointSpec endpoint) throws IOException {
        try (ControlClient control = new ControlClient(endpoint, new StopSignal())) {
            List<?> listed = modelsIn(control.get(endpoint.modelsPath(), Duration.ofSeconds(30)));
            for (Object entry : listed) {
                if (idOf(entry).equals(endpoint.model())) {
                    return (Map<?, ?>) entry;
                }
            }
            return listed.isEmpty() ? Map.of() : (Map<?, ?>) listed.get(0);
        } catch (EndpointRefusal e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private Object choose(List<?> listed) {
        for (Object entry : listed) {
            // Ollama lists a model that was named with no tag under its default tag.
            if (endpoint.model() == null
                    || endpoint.model().equals(idOf(entry))
                    || idOf(entry).equals(endpoint.model() + ":latest")) {
                requireServedByName(entry);
                return entry;
            }
            // SGLang takes an adapter as base:adapter.
            if (endpoint.model().equals(Json.at(entry, "parent") + ":" + idOf(entry))
                    && namesAdaptersAfterModel(entry)) {
                return entry;
            }
        }
        String names = listed.stream().limit(10).map(Preflight::idOf).collect(Collectors.joining(", "))
                + (listed.size() > 10 ? " and more" : "");
        Object first = listed.get(0);
        String owner = String.valueOf(Json.at(first, "owned_by"));
        boolean simulator = owner.equals(SimulatorMark.ANY_MODEL_OWNER);
        // sglang-router passes any name on to its workers, and does not know the name of another engine's model.
        if (listed.size() == 1
                && owner.equals(ServerInfo.SGLANG_ROUTER_OWNER)
                && idOf(first).equals("unknown")) {
            return first;
        }
        if (listed.size() > 1 || !(simulator || engineOf(first).isPresent())) {
            Object unlisted = askByName();
            if (unlisted != null) {
                return unlisted;
            }
            throw refusal(
                    false,
                    endpoint.address() + " does not serve the model \"" + endpoint.model() + "\"; it serves " + names
                            + ". Use one of those (--served-model-name, or Endpoint.model), or skip this check (--skip-checks, or LoadTest.skipChecks)");
        }
        if (!simulator) {
            annotations.warn(
                    Finding.Kind.SETUP,
                    "The server accepts any model name, so these figures are for " + annotations.clean(names)
                            + ", which it lists, and may not be for " + endpoint.model() + ".");
        }
        return first;
    }

    private static boolean namesAdaptersAfterModel(Object entry) {
        return engineOf(entry)
                .filter(engine -> engine.adapterNaming == AdapterNaming.AFTER_MODEL)
                .isPresent();
    }

    private void requireServedByName(Object entry) {
        if (Json.at(entry, "parent") instanceof String base && namesAdaptersAfterModel(entry)) {
            throw refusal(
                    false,
                    "The model \"" + idOf(entry) + "\" is an adapter, and under that name " + endpoint.address()
                            + " would serve its base model. Name the model \"" + base + ":" + idOf(entry) + "\"");
        }
    }

    /**
     * Asks for the model's own entry, because a hosted API lists its models a page at a time and leaves out aliases.
     * Returns null if the server does not know the name.
     */
    private @Nullable Object askByName() {
        try {
            Object entry = control.get(endpoint.modelPath(requireNonNull(endpoint.model())), MODELS_TIMEOUT)
                    .json();
            return Json.at(entry, "id") instanceof String ? entry : null;
        } catch (IOException unanswered) {
            return null;
        }
    }

    /** Returns the engine that owns an entry, if it is one that serves its model under any name. */
    private static Optional<KnownServer> engineOf(Object entry) {
        return KnownServer.ownedBy(String.valueOf(Json.at(entry, "owned_by")));
    }

    private static String idOf(Object entry) {
        return String.valueOf(Json.at(entry, "id"));
    }

    private void sendTestRequest(String model, WorkloadPart workload, Duration timeout) {
        Protocol protocol = Protocols.of(workload);
        Request hello = Request.ofText("Hello", protocol.minOutputTokens());
        Map<String, ?> body = protocol.toNativeFormat(
                Json.copyOf(protocol.body(model, hello)), WorkloadPart.removedFields(workload.body()));
        try {
            ControlClient.Reply reply = control.post(endpoint.loadPath(protocol.route()), body, timeout);
            requireAccess(reply);
            if (reply.status().code() != 200) {
                // Waiting will not help if the server rejects the request itself.
                boolean isBadRequest =
                        reply.status().code() == 400 || reply.status().code() == 422;
                throw refusal(
                        !isBadRequest,
                        "A test request to " + endpoint.address() + " got " + reply
                                + RefusedFields.adviceOn(reply.toString()));
            }
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private void requireAccess(ControlClient.Reply reply) {
        if (reply.status().code() == 401) {
            String fault = endpoint.headers().containsKey("authorization") || endpoint.renewedKey() != null
                    ? " refused the API key ("
                    : " wants an API key (";
            String fix = "Set the right one (OPENAI_API_KEY, or Endpoint.apiKey)";
            throw refusal(false, endpoint.address() + fault + reply + "). " + fix);
        }
        // This is how nginx, among others, answers a client that has no certificate or the wrong one.
        if (reply.status().code() / 100 == 4
                && CERTIFICATE_REFUSED.matcher(reply.body()).find()) {
            throw refusal(false, endpoint.address() + " answered HTTP " + reply.status() + ". " + certificateAdvice());
        }
    }

    /**
     * Warns if the server's name has several addresses. A name is resolved once, so a service that is balanced by DNS
     * is measured on only one of its servers.
     */
    public void noteUnusedAddresses(InetAddress used, List<InetAddress> all) {
        if (all.size() > 1 && endpoint.proxy() == null) {
            annotations.warn(
                    Finding.Kind.SETUP,
                    endpoint.address().host() + " has " + all.size() + " addresses ("
                            + Text.oneLine(Text.join(", ", all, InetAddress::getHostAddress), 200)
                            + "), and all of its load went to " + used.getHostAddress()
                            + ". To measure each server, name each (--replica, or Endpoint.replica).");
        }
    }

    private String certificateAdvice() {
        return "It wants " + (endpoint.clientCertificate() == null ? "a" : "another")
                + " client certificate (--client-cert, or Endpoint.clientCertificate)";
    }

    public EndpointRefusal unreachable(IOException error) {
        String target = "Cannot reach " + endpoint.address()
                + (endpoint.proxy() == null ? "" : " through " + endpoint.proxy()) + ": ";
        if (error instanceof NotSslRecordException) {
            return refusal(false, target + "it does not speak TLS. Use http://");
        }
        if (error instanceof NotHttp2) {
            return refusal(false, target + Text.reason(error) + ". Leave out --http2, or Endpoint.http2");
        }
        if (CERTIFICATE_REFUSED.matcher(Text.reason(error)).find()) {
            return refusal(false, target + Connection.describe(error) + ". " + certificateAdvice());
        }
        if (error instanceof SSLHandshakeException && !(error instanceof SslHandshakeTimeoutException)) {
            String trust = ". Trust its certificate (--trust-store, or Endpoint.trustStore)";
            return refusal(
                    false,
                    target + Connection.describe(error) + trust + " or accept any (--insecure, or Endpoint.insecure)");
        }
        String reason = error instanceof UnknownHostException ? "no such host" : Connection.describe(error);
        return refusal(true, target + reason + ". Check the scheme, host and port, and that the server has started");
    }

    private EndpointRefusal refusal(boolean unavailable, String message) {
        return new EndpointRefusal(unavailable, annotations.clean(message));
    }

    /**
     * Throws if the open-file limit is too low for this many connections. The JVM has already raised its soft limit as
     * far as it may.
     */
    public static void requireOpenFiles(int connections, ServerInfo server) {
        if (!(ManagementFactory.getOperatingSystemMXBean()
                instanceof com.sun.management.UnixOperatingSystemMXBean system)) {
            return;
        }
        boolean bothEnds = SimulatorMark.IN_THIS_PROCESS.equals(server.header());
        long needed = (bothEnds ? 2L : 1L) * connections + system.getOpenFileDescriptorCount() + SPARE_FILES;
        long limit = system.getMaxFileDescriptorCount();
        if (limit > 0 && needed > limit) {
            throw new EndpointRefusal(
                    false,
                    Text.count(connections, "connection") + (bothEnds ? " to a simulator in this process" : "")
                            + " need an open-file limit of " + needed + ", and this client's is " + limit
                            + ". Raise it (ulimit -n " + needed
                            + "), or set a lower concurrency cap (--max-concurrency, or Workload.maxConcurrency). The server needs as many");
        }
    }
}
