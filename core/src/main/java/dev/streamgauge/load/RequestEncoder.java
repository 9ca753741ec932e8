package dev.streamgauge.load;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.internal.RequestRow;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import dev.streamgauge.workload.internal.WorkloadSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns requests into bytes, ahead of their clocks. */
final class RequestEncoder {
    private final WorkloadSettings workload;
    private final RequestHeads heads;
    private final String path;
    private final String model;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();

    RequestEncoder(EndpointSettings endpoint, WorkloadSettings workload, String model) {
        this.workload = workload;
        this.heads = new RequestHeads(endpoint);
        this.path = endpoint.loadPath(workload.chat);
        this.model = model;
    }

    /** On the completions route, messages must already have been templated. */
    Outgoing encode(Request request) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("model", model);
        if (workload.chat) {
            fields.put("messages", messagesOf(request));
        } else {
            fields.put(
                    "prompt",
                    request.text().isPresent()
                            ? request.text().get()
                            : request.tokenIds().orElseThrow());
        }
        String lengthField = workload.chat ? "max_completion_tokens" : "max_tokens";
        fields.put(lengthField, request.maxOutputTokens());
        fields.put("stream", workload.streaming);
        if (workload.streaming) {
            fields.put("stream_options", Map.of("include_usage", true));
        }
        fields.putAll(workload.body);
        fields.putAll(request.extraBody());
        body.reset();
        try (JsonGenerator json = Json.FACTORY.createGenerator(body)) {
            Json.write(json, fields);
        } catch (IOException e) {
            throw new WorkloadException("Cannot write " + request + " as JSON: " + Text.reason(e), e);
        }
        int maxOutputTokens =
                fields.get(lengthField) instanceof Integer given && given > 0 ? given : request.maxOutputTokens();
        return new Outgoing(
                heads.post(path, body.toByteArray()), request.inputTokens().orElse(RequestRow.ABSENT), maxOutputTokens);
    }

    static List<Map<String, String>> messagesOf(Request request) {
        return request
                .messages()
                .or(() -> request.text().map(text -> List.of(Message.user(text))))
                .orElseThrow(() -> new WorkloadException(
                        "The chat route cannot take a prompt of token ids; use text, or the completions route"))
                .stream()
                .<Map<String, String>>map(
                        message -> new TreeMap<>(Map.of("role", message.role(), "content", message.text())))
                .toList();
    }
}
