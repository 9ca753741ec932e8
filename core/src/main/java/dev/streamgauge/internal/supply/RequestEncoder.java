package dev.streamgauge.internal.supply;

import static dev.streamgauge.internal.plan.WorkloadSettings.SESSION_HEADER;
import static dev.streamgauge.internal.plan.WorkloadSettings.WITHOUT_STREAMING;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.RequestBodies;
import dev.streamgauge.internal.protocol.CustomProtocol;
import dev.streamgauge.internal.protocol.Pooling;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes requests to one model or adapter as the bytes of their bodies. This is done before a request is due, so that
 * encoding is not measured. It merges in the extra body and the adapter's fields, chooses each request's route, and
 * refuses requests that the API cannot take. For conversations and traces, it encodes the body around a placeholder for the prompt. For a custom API it encodes only the
 * prompt, from which {@link SessionBinder} makes the body.
 */
public final class RequestEncoder {
    final Protocol protocol;

    /** The LoRA adapter, or null if the requests go to the model itself. */
    final @Nullable String adapter;

    private final WorkloadPart workload;
    private final String model;
    private final Map<String, Object> adapterFields;
    private boolean hasResponsesBody;
    private boolean hasOtherBody;

    /** An encoded body that lacks only the JSON value of its prompt. */
    record Frame(BodyTemplate template, int maxOutputTokens, int choices) {}

    /** {@code adapterFields} are the fields by which a body chooses the adapter. */
    public RequestEncoder(
            WorkloadPart workload, String model, @Nullable String adapter, Map<String, Object> adapterFields) {
        this.workload = workload;
        this.protocol = Protocols.of(workload);
        this.adapter = adapter;
        this.model = model;
        this.adapterFields = adapterFields;
        for (String field : adapterFields.keySet()) {
            if (workload.body().containsKey(field)) {
                throw new WorkloadException("The extra body sets " + field
                        + ", by which each request names its adapter; leave out that field, or the adapters");
            }
        }
    }

    /** Messages that reach the completions API without having been templated go to the chat route. */
    OneRequest encode(Request request) {
        if (workload.hasCustomApi()) {
            List<byte[]> prompt = List.of(ChatMessage.json(CustomProtocol.textOf(request)));
            return new OneRequest(
                    "", prompt, request.inputTokens().orElse(RequestRow.ABSENT), request.maxOutputTokens(), 1, 0, null);
        }
        Protocol api = apiFor(request);
        Json.Fields fields = request.isBody() ? wholeBodyFields(api, request) : fields(api, request);
        int limit = limitIn(fields, api, request);
        return new OneRequest(
                api.route(),
                List.of(write(api, fields, request.isBody() ? workload.body() : fields)),
                request.inputTokens().orElse(RequestRow.ABSENT),
                limit,
                choicesIn(fields, api),
                0,
                adapter);
    }

    /**
     * Chooses the API for a request. A whole body goes to the OpenAI route that it was written for, unless the workload
     * has another API.
     */
    private Protocol apiFor(Request request) {
        if (!request.isBody()) {
            return protocol.equals(Protocols.COMPLETIONS) && request.messages().isPresent() ? Protocols.CHAT : protocol;
        }
        if (RequestBodies.isForResponses(request.extraBody())) {
            hasResponsesBody = true;
            requireOneKindOfBody();
            if (!protocol.equals(Protocols.RESPONSES)) {
                throw new WorkloadException(
                        "The dataset has a whole request for the Responses API, which the " + protocol.name()
                                + " API cannot take; use --backend openai-responses, or Workload.api(Api.RESPONSES)");
            }
            return protocol;
        }
        hasOtherBody = true;
        requireOneKindOfBody();
        boolean hasMessages = request.extraBody().get("messages") != null;
        if (protocol.equals(Protocols.CHAT) || protocol.equals(Protocols.COMPLETIONS)) {
            return hasMessages ? Protocols.CHAT : Protocols.COMPLETIONS;
        }
        if (!hasMessages) {
            throw new WorkloadException("The dataset has a whole request with a prompt, which the " + protocol.name()
                    + " API cannot take; give it messages, or use completions");
        }
        return protocol;
    }

    /**
     * A run reads all of its replies as one API's, so bodies of the other kind would be translated and not sent as they
     * are.
     */
    private void requireOneKindOfBody() {
        if (hasResponsesBody && hasOtherBody) {
            throw new WorkloadException(
                    "The dataset has whole requests both for the Responses API and for chat or completions; put each kind in a file of its own, and send them together with a mix");
        }
    }

    OneRequest encode(Pooling api, List<Request> prompts) {
        Json.Fields fields = api.body(model, prompts);
        fields.putAll(adapterFields);
        fields.putAll(workload.body());
        prompts.forEach(prompt -> fields.putAll(prompt.extraBody()));
        // A reranker counts the query once with each document, and joins them in its own way.
        boolean isKnown = api.leadingPrompts() == 0
                && prompts.stream().allMatch(prompt -> prompt.inputTokens().isPresent());
        long tokens = prompts.stream()
                .mapToLong(prompt -> prompt.inputTokens().orElse(0))
                .sum();
        return new OneRequest(
                api.route(),
                List.of(write(api, fields, fields)),
                isKnown && tokens <= Integer.MAX_VALUE ? (int) tokens : RequestRow.ABSENT,
                0,
                1,
                prompts.size() - api.leadingPrompts(),
                adapter);
    }

    /** Encodes a body with a placeholder for a prompt that is text or token ids. */
    Frame aroundPrompt(int outputTokens) {
        if (workload.hasCustomApi()) {
            return new Frame(new BodyTemplate(new byte[0], new byte[0]), outputTokens, 1);
        }
        Request request = Request.ofText(BodyTemplate.PLACEHOLDER, outputTokens);
        return frame(fields(protocol, request), request);
    }

    /** Encodes a body with a placeholder for the messages that follow {@code first}. */
    Frame aroundMessages(int outputTokens, List<Json.Fields> first, Map<String, @Nullable Object> moreFields) {
        Request request = Request.ofText("", outputTokens);
        Json.Fields fields = fields(protocol, request);
        fields.putAll(moreFields);
        return frame(
                fields.with(
                        "messages",
                        Stream.concat(first.stream(), Stream.of(BodyTemplate.PLACEHOLDER))
                                .toList()),
                request);
    }

    private Frame frame(Json.Fields fields, Request request) {
        int limit = limitIn(fields, protocol, request);
        return new Frame(
                BodyTemplate.in(write(protocol, fields, fields))
                        .orElseThrow(
                                () -> new WorkloadException(
                                        "The extra body replaces the prompt, which a trace writes itself; leave that field out")),
                limit,
                choicesIn(fields, protocol));
    }

    /** Returns the header that identifies one conversation. */
    Map<String, String> sessionHeader(long runSeed, int conversation) {
        return Map.of(workload.get(SESSION_HEADER), new UUID(runSeed, conversation).toString());
    }

    private Json.Fields fields(Protocol api, Request request) {
        Json.Fields fields = Json.copyOf(api.body(model, request));
        fields.putAll(adapterFields);
        fields.putAll(api.streamingFields(!workload.get(WITHOUT_STREAMING)));
        fields.putAll(workload.body());
        fields.putAll(request.extraBody());
        return fields;
    }

    private Json.Fields wholeBodyFields(Protocol api, Request request) {
        Json.Fields fields = Json.copyOf(request.extraBody());
        fields.remove("stream_options");
        fields.put("model", model);
        fields.putAll(adapterFields);
        fields.putAll(api.streamingFields(!workload.get(WITHOUT_STREAMING)));
        fields.putAll(workload.body());
        return fields;
    }

    /** A null in {@code settings} removes its field. A whole request keeps its own nulls, since it is sent as it is. */
    private static byte[] write(Protocol api, Json.Fields fields, Map<String, @Nullable Object> settings) {
        return ChatMessage.json(api.toNativeFormat(fields, WorkloadPart.removedFields(settings)));
    }

    private static int limitIn(Json.Fields fields, Protocol api, Request request) {
        return fields.get(api.lengthField()) instanceof Integer given && given > 0 ? given : request.maxOutputTokens();
    }

    /**
     * Returns how many choices a body asks for. Only OpenAI's completions and chat APIs generate several: {@code n} for
     * each prompt in a list.
     */
    private static int choicesIn(Json.Fields fields, Protocol api) {
        if (!api.equals(Protocols.CHAT) && !api.equals(Protocols.COMPLETIONS)) {
            return 1;
        }
        long each = fields.get("n") instanceof Number count ? Math.max(1, count.intValue()) : 1;
        boolean isBatch = fields.get("prompt") instanceof List<?> prompts
                && !prompts.isEmpty()
                && !(prompts.get(0) instanceof Number);
        long choices = each * (isBatch ? Json.listAt(fields, "prompt").size() : 1);
        if (choices > RequestRow.MAX_CHOICES) {
            throw new WorkloadException("A request asks for " + Text.count(choices, "choice") + "; set n to "
                    + Text.count(RequestRow.MAX_CHOICES) + " or fewer");
        }
        return (int) choices;
    }
}
