package dev.streamgauge.load;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.load.internal.SimulatorMark;
import dev.streamgauge.result.Finding;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.net.ssl.SSLHandshakeException;

/** Finds what would make every request fail, before any is sent. It asks for no completion unless told to wait. */
final class Preflight {
    private static final Duration MODELS_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final int SPARE_FILES = 64;
    /** These engines serve their one model under whatever name is asked for. */
    private static final Set<String> ANY_NAME_OWNERS =
            Set.of("llamacpp", "sglang", "tensorrt_llm", SimulatorMark.ANY_MODEL_OWNER);

    private final EndpointSettings endpoint;
    private final ControlClient control;
    private final StopSignal stop;
    private final Notes notes;

    Preflight(EndpointSettings endpoint, ControlClient control, StopSignal stop, Notes notes) {
        this.endpoint = endpoint;
        this.control = control;
        this.stop = stop;
        this.notes = notes;
    }

    ServerInfo check(boolean chat, Duration readyTimeout) {
        long giveUpAt = System.nanoTime() + readyTimeout.toNanos();
        while (true) {
            try {
                boolean waiting = !readyTimeout.isZero();
                ServerInfo server = inspect(waiting);
                if (!waiting) {
                    return server;
                }
                complete(
                        server.model(),
                        chat,
                        Duration.ofNanos(Math.max(giveUpAt - System.nanoTime(), RETRY_PAUSE.toNanos())));
                // The list may have filled in while the test request waited.
                return server.header() == null && server.maxModelLen() == 0 ? inspect(true) : server;
            } catch (EndpointException e) {
                if (!e.isUnavailable() || readyTimeout.isZero()) {
                    throw e;
                }
                if (System.nanoTime() - giveUpAt > 0) {
                    throw new EndpointException(
                            true, "Not ready after " + Text.time(readyTimeout.toNanos()) + ". " + e.getMessage());
                }
                stop.sleep(RETRY_PAUSE);
            }
        }
    }

    ServerInfo unchecked(String why, boolean mayChange) {
        if (endpoint.model == null) {
            throw refusal(
                    mayChange, "The model's name is not known, since " + why + "; set it (--model, or Endpoint.model)");
        }
        return new ServerInfo(endpoint.model, null, 0, 0, null);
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
        if (reply.status().code() == 503) {
            throw refusal(
                    true,
                    endpoint.address + " is not ready (" + reply
                            + "). Wait for it (--ready-check-timeout-sec, or LoadTest.waitUntilReady)");
        }
        List<?> listed = Json.at(reply.json(), "data") instanceof List<?> data
                ? data.stream()
                        .filter(entry -> Json.at(entry, "id") instanceof String)
                        .toList()
                : List.of();
        if (listed.isEmpty()) {
            if (reply.status().code() == 200 && reply.json() == null) {
                return unchecked(endpoint.modelsPath() + " gave no JSON that can be read", waiting);
            }
            return unchecked(endpoint.modelsPath() + " lists no model (HTTP " + reply.status() + ")", waiting);
        }
        Object entry = choose(listed);
        return new ServerInfo(
                endpoint.model != null ? endpoint.model : idOf(entry),
                Json.at(entry, "root") instanceof String root ? root : null,
                Json.at(entry, "max_model_len") instanceof Integer length ? length : 0,
                Json.at(entry, "meta", "n_vocab") instanceof Integer size ? size : 0,
                reply.server());
    }

    private Object choose(List<?> listed) {
        for (Object entry : listed) {
            if (endpoint.model == null || endpoint.model.equals(idOf(entry))) {
                return entry;
            }
        }
        String names = listed.stream().limit(10).map(Preflight::idOf).collect(Collectors.joining(", "))
                + (listed.size() > 10 ? " and more" : "");
        Object only = listed.get(0);
        if (listed.size() > 1 || !ANY_NAME_OWNERS.contains(String.valueOf(Json.at(only, "owned_by")))) {
            throw refusal(
                    false,
                    endpoint.address + " does not serve the model \"" + endpoint.model + "\"; it serves " + names
                            + ". Use one of those (--served-model-name, or Endpoint.model), or skip this check (--skip-checks, or LoadTest.skipChecks)");
        }
        if (!SimulatorMark.ANY_MODEL_OWNER.equals(Json.at(only, "owned_by"))) {
            notes.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "The server accepts any model name, so these figures are for " + notes.clean(names)
                            + ", which it lists, and may not be for " + endpoint.model + "."));
        }
        return only;
    }

    private static String idOf(Object entry) {
        return String.valueOf(Json.at(entry, "id"));
    }

    private void complete(String model, boolean chat, Duration timeout) {
        Map<String, Object> body = chat
                ? Map.of(
                        "model",
                        model,
                        "max_completion_tokens",
                        1,
                        "messages",
                        List.of(Map.of("role", "user", "content", "Hello")))
                : Map.of("model", model, "max_tokens", 1, "prompt", "Hello");
        try {
            ControlClient.Reply reply = control.post(endpoint.loadPath(chat), body, timeout);
            requireAccess(reply);
            if (reply.status().code() != 200) {
                throw refusal(true, "A test request to " + endpoint.address + " got " + reply);
            }
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private void requireAccess(ControlClient.Reply reply) {
        if (reply.status().code() == 401) {
            throw refusal(
                    false,
                    endpoint.address
                            + (endpoint.headers.containsKey("authorization")
                                    ? " refused the API key ("
                                    : " wants an API key (")
                            + reply + "). Set the right one (OPENAI_API_KEY, or Endpoint.apiKey)");
        }
    }

    EndpointException unreachable(IOException error) {
        String target = "Cannot reach " + endpoint.address
                + (endpoint.proxy == null ? "" : " through " + endpoint.proxy) + ": ";
        if (error instanceof NotSslRecordException) {
            return refusal(false, target + "it does not speak TLS. Use http://");
        }
        if (error instanceof SSLHandshakeException && !(error instanceof SslHandshakeTimeoutException)) {
            return refusal(
                    false,
                    target + Text.reason(error)
                            + ". Trust its certificate (--trust-store, or Endpoint.trustStore) or accept any (--insecure, or Endpoint.insecure)");
        }
        String reason = error instanceof UnknownHostException ? "no such host" : Connection.describe(error);
        return refusal(true, target + reason + ". Check the scheme, host and port, and that the server has started");
    }

    private EndpointException refusal(boolean unavailable, String message) {
        return new EndpointException(unavailable, notes.clean(message));
    }

    /** The JVM has already raised its soft limit as far as it may. */
    static void requireOpenFiles(int connections, ServerInfo server) {
        if (!(ManagementFactory.getOperatingSystemMXBean()
                instanceof com.sun.management.UnixOperatingSystemMXBean system)) {
            return;
        }
        boolean bothEnds = SimulatorMark.IN_THIS_PROCESS.equals(server.header());
        long needed = (bothEnds ? 2L : 1L) * connections + system.getOpenFileDescriptorCount() + SPARE_FILES;
        long limit = system.getMaxFileDescriptorCount();
        if (limit > 0 && needed > limit) {
            throw new EndpointException(
                    false,
                    Text.count(connections, "connection") + (bothEnds ? " to a simulator in this process" : "")
                            + " need an open-file limit of " + needed + ", and this client's is " + limit
                            + ". Raise it (ulimit -n " + needed
                            + "), or set a lower concurrency cap (--max-concurrency, or Workload.maxConcurrency). The server needs as many");
        }
    }
}
