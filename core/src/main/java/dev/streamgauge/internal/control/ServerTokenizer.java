package dev.streamgauge.internal.control;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tokenizes text and applies the chat template by calling the server's own routes. Each call carries the field names of
 * vLLM, SGLang and llama.cpp together, so that it works on all three.
 */
public final class ServerTokenizer implements Tokenizer {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    /** Few servers report their vocabulary's size, and no vocabulary in use has fewer ids than this. */
    private static final int SAFE_VOCABULARY = 16_000;

    private final ControlClient control;
    private final EndpointSpec endpoint;
    private final ServerInfo server;
    private final RunAnnotations annotations;
    private @Nullable Boolean hasTemplateRoute;

    public ServerTokenizer(
            ControlClient control, EndpointSpec endpoint, ServerInfo server, RunAnnotations annotations) {
        this.control = control;
        this.endpoint = endpoint;
        this.server = server;
        this.annotations = annotations;
    }

    /** Returns why the server cannot act as a tokenizer, or nothing if it can. */
    Optional<String> problem() {
        try {
            int[] ids = tokenize("the", false, PROBE_TIMEOUT);
            return decode(ids).isBlank() ? Optional.of("/detokenize gave no text") : Optional.empty();
        } catch (WorkloadException e) {
            return Optional.of(Text.reason(e));
        }
    }

    @Override
    public int[] encode(String text) {
        return tokenize(text, false, TIMEOUT);
    }

    private int[] tokenize(String text, boolean special, Duration timeout) {
        Map<String, Object> fields =
                Map.of("prompt", text, "content", text, "add_special_tokens", special, "add_special", special);
        return ids(call("/tokenize", fields, timeout));
    }

    @Override
    public String decode(int[] tokenIds) {
        Object reply = call("/detokenize", Map.of("tokens", tokenIds), TIMEOUT);
        for (String field : List.of("prompt", "text", "content")) {
            if (Json.at(reply, field) instanceof String text) {
                return text;
            }
        }
        throw new WorkloadException("the server's /detokenize gave no text");
    }

    /**
     * Returns false if the server has no {@code /tokenize} that takes messages, as is the case for TensorRT-LLM. Its
     * chat route applies the same template, so requests can go there instead, unless the user has named the route.
     */
    public synchronized boolean appliesChatTemplate(Request sample) {
        if (hasTemplateRoute == null) {
            hasTemplateRoute = endpoint.route() != null || !isMissing("/tokenize", sample);
            if (!hasTemplateRoute) {
                annotations.add(
                        Finding.note(
                                Finding.Kind.SETUP,
                                "The server has no /tokenize with which to apply its chat template, so the prompts that need the template went to its chat route."));
            }
        }
        return hasTemplateRoute;
    }

    private boolean isMissing(String route, Request sample) {
        Map<String, Object> body = Map.of("model", server.model(), "messages", messagesOf(sample));
        try {
            int status = control.post(endpoint.sidePath(route), body, TIMEOUT)
                    .status()
                    .code();
            return status == 404 || status == 405;
        } catch (IOException e) {
            // The call that follows will report this error.
            return false;
        }
    }

    private Object messagesOf(Request request) {
        return requireNonNull(Protocols.CHAT.body(server.model(), request).get("messages"));
    }

    /**
     * Converts a conversation to a completions prompt. The prompt is sent as token ids, because as text it would get a
     * second start token.
     */
    public Request applyChatTemplate(Request request, @Nullable Object templateArguments) {
        Object messages = messagesOf(request);
        Map<String, Object> chat = templateArguments == null
                ? Map.of("messages", messages)
                : Map.of("messages", messages, "chat_template_kwargs", templateArguments);
        try {
            // llama.cpp's /tokenize answers messages with no tokens, and has another route for them.
            int[] ids = ids(call("/tokenize", chat, TIMEOUT));
            if (ids.length == 0 && Json.at(call("/apply-template", chat, TIMEOUT), "prompt") instanceof String text) {
                ids = tokenize(text, true, TIMEOUT);
            }
            return Request.ofTokenIds(ids, request.maxOutputTokens());
        } catch (WorkloadException | IllegalArgumentException e) {
            throw new WorkloadException(
                    "The completions route needs the server to apply its chat template, but " + e.getMessage()
                            + ". Use the chat route (--backend openai-chat, or Workload.chat), or send prompts as they are (--skip-chat-template)",
                    e);
        }
    }

    @Override
    public int vocabularySize() {
        return server.vocabularySize() > 0 ? server.vocabularySize() : SAFE_VOCABULARY;
    }

    @Override
    public int addedTokens() {
        return tokenize("the", true, TIMEOUT).length - encode("the").length;
    }

    @Override
    public String name() {
        return "the server's /tokenize";
    }

    private Object call(String route, Map<String, Object> fields, Duration timeout) {
        Map<String, Object> body = new HashMap<>(fields);
        body.put("model", server.model());
        try {
            ControlClient.Reply reply = control.post(endpoint.sidePath(route), body, timeout);
            Object json = reply.json();
            if (json == null) {
                throw new IOException(Text.oneLine(annotations.clean(reply.toString()), 160));
            }
            return json;
        } catch (IOException e) {
            throw new WorkloadException("the server's " + route + " failed (" + Text.reason(e) + ")", e);
        }
    }

    private static int[] ids(Object reply) {
        if (Json.at(reply, "tokens") instanceof List<?> tokens
                && tokens.stream().allMatch(Integer.class::isInstance)) {
            return tokens.stream().mapToInt(Integer.class::cast).toArray();
        }
        throw new WorkloadException("the server's /tokenize gave no token ids");
    }
}
