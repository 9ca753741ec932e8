package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes requests for OpenAI's Responses API, by translating them from the chat format. The server is asked to store
 * nothing, so each turn carries its whole history.
 */
final class OpenAiResponses extends TranslatedChat {
    private static final ResponsesEvents EVENTS = new ResponsesEvents();

    @Override
    public String name() {
        return "responses";
    }

    @Override
    public List<String> backends() {
        return List.of("openai-responses");
    }

    @Override
    public String route() {
        return "/v1/responses";
    }

    @Override
    public String lengthField() {
        return "max_output_tokens";
    }

    @Override
    public EventParser.Dialect dialect() {
        return EVENTS;
    }

    @Override
    public int minOutputTokens() {
        return 16;
    }

    @Override
    public String endOfSequenceCaveat() {
        return "On this API, SGLang, TensorRT-LLM and OpenAI cannot be made to ignore end-of-sequence.";
    }

    @Override
    String historyField() {
        return "input";
    }

    @Override
    void translate(Json.Fields body) {
        body.putIfAbsent("store", false);
        translateTools(body, function -> function.with("type", "function"));
        if (Json.at(body, "tool_choice", "function", "name") instanceof String name) {
            body.put("tool_choice", Json.object().with("type", "function").with("name", name));
        }
        if (body.remove("reasoning_effort") instanceof String effort) {
            putInside(body, "reasoning", "effort", effort);
        }
        if (body.remove("response_format") instanceof Map<?, ?> format) {
            putInside(
                    body,
                    "text",
                    "format",
                    Json.copyOf(format.get("json_schema")).with("type", format.get("type")));
        }
        if (body.remove("verbosity") instanceof String verbosity) {
            putInside(body, "text", "verbosity", verbosity);
        }
    }

    @Override
    public List<Json.Fields> history(Json.Fields message) {
        Object role = message.get("role");
        Object content = message.get("content") instanceof List<?> parts
                ? parts.stream().map(part -> part(part, role)).toList()
                : message.get("content");
        if ("tool".equals(role)) {
            return List.of(Json.object()
                    .with("type", "function_call_output")
                    .with("call_id", message.get("tool_call_id"))
                    .with("output", content));
        }
        List<Json.Fields> items = new ArrayList<>();
        List<?> calls = Json.listAt(message, "tool_calls");
        if (hasContent(message) || calls.isEmpty()) {
            items.add(Json.object().with("type", "message").with("role", role).with("content", content));
        }
        calls.forEach(call -> items.add(Json.copyOf(Json.at(call, "function"))
                .with("type", "function_call")
                .with("call_id", Json.at(call, "id"))));
        return items;
    }

    private static Json.Fields part(@Nullable Object part, @Nullable Object role) {
        if ("text".equals(Json.at(part, "type"))) {
            return Json.copyOf(part).with("type", "assistant".equals(role) ? "output_text" : "input_text");
        }
        return Image.in(part)
                .map(image -> Json.object()
                        .with("type", "input_image")
                        .with("image_url", image.url())
                        .with("detail", "auto"))
                .orElseGet(() -> Json.copyOf(part));
    }
}
