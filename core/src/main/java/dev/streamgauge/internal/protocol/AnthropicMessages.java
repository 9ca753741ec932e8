package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.Conversation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes requests for Anthropic's Messages API, by translating them from OpenAI's chat format. */
final class AnthropicMessages extends TranslatedChat {
    private static final AnthropicEvents EVENTS = new AnthropicEvents();

    /** The API requires a limit, which a recorded request may lack. */
    private static final int DEFAULT_MAX_TOKENS = 4096;

    @Override
    public String name() {
        return "messages";
    }

    @Override
    public List<String> backends() {
        return List.of("anthropic-messages");
    }

    @Override
    public String route() {
        return "/v1/messages";
    }

    @Override
    public String lengthField() {
        return "max_tokens";
    }

    @Override
    public EventParser.Dialect dialect() {
        return EVENTS;
    }

    @Override
    public boolean takesSystemMessages() {
        return false;
    }

    @Override
    public Map<String, String> headers() {
        return Map.of("anthropic-version", "2023-06-01");
    }

    @Override
    public Optional<String> keyHeader() {
        return Optional.of("x-api-key");
    }

    @Override
    public String endOfSequenceCaveat() {
        return "On this API only vLLM can be made to ignore end-of-sequence, by min_tokens.";
    }

    @Override
    void translate(Json.Fields body) {
        body.putIfAbsent(lengthField(), DEFAULT_MAX_TOKENS);
        if (Objects.equals(body.remove("ignore_eos"), true)) {
            body.putIfAbsent("min_tokens", body.get(lengthField()));
        }
        Object stop = body.remove("stop");
        if (stop != null) {
            body.put("stop_sequences", stop instanceof List ? stop : List.of(stop));
        }
        translateTools(body, function -> {
            function.putIfAbsent("parameters", Map.of("type", "object"));
            rename(function, "parameters", "input_schema");
            return function;
        });
        if (body.get("tool_choice") instanceof String choice) {
            body.put("tool_choice", Map.of("type", choice.equals("required") ? "any" : choice));
        } else if (Json.at(body, "tool_choice", "function", "name") instanceof String name) {
            body.put("tool_choice", Json.object().with("type", "tool").with("name", name));
        }
        if (Objects.equals(body.remove("parallel_tool_calls"), false)
                && body.containsKey("tools")
                && !"none".equals(Json.at(body, "tool_choice", "type"))) {
            putInside(body, "tool_choice", "type", "auto");
            putInside(body, "tool_choice", "disable_parallel_tool_use", true);
        }
        translateOutputSettings(body);
        moveSystemMessages(body);
    }

    private static void translateOutputSettings(Json.Fields body) {
        if (body.remove("response_format") instanceof Map<?, ?> format && !"text".equals(format.get("type"))) {
            Object schema =
                    Objects.requireNonNullElse(Json.at(format, "json_schema", "schema"), Map.of("type", "object"));
            putInside(
                    body,
                    "output_config",
                    "format",
                    Json.object().with("type", "json_schema").with("schema", schema));
        }
        if (body.remove("reasoning_effort") instanceof String effort) {
            if (effort.equals("none")) {
                putInside(body, "thinking", "type", "disabled");
            } else {
                putInside(body, "output_config", "effort", effort.equals("minimal") ? "low" : effort);
            }
        }
    }

    private static void moveSystemMessages(Json.Fields body) {
        List<?> messages = Json.listAt(body, "messages");
        List<String> system = messages.stream()
                .takeWhile(AnthropicMessages::isSystem)
                .map(message -> Conversation.textOf(Json.copyOf(message)))
                .toList();
        if (!system.isEmpty()) {
            body.put("system", String.join("\n\n", system));
            body.put("messages", messages.subList(system.size(), messages.size()));
        }
    }

    private static boolean isSystem(@Nullable Object message) {
        return String.valueOf(Json.at(message, "role")).matches("system|developer");
    }

    @Override
    public List<Json.Fields> history(Json.Fields message) {
        Object content = message.get("content") instanceof List<?> parts
                ? parts.stream().map(AnthropicMessages::block).toList()
                : message.get("content");
        if ("tool".equals(message.get("role"))) {
            content = List.of(Json.object()
                    .with("type", "tool_result")
                    .with("tool_use_id", message.get("tool_call_id"))
                    .with("content", content));
        } else if (!Json.listAt(message, "tool_calls").isEmpty()) {
            List<Object> blocks = new ArrayList<>();
            if (hasContent(message)) {
                blocks.addAll(
                        content instanceof List<?> own
                                ? own
                                : List.of(Json.object().with("type", "text").with("text", content)));
            }
            Json.listAt(message, "tool_calls")
                    .forEach(call -> blocks.add(Json.object()
                            .with("type", "tool_use")
                            .with("id", Json.at(call, "id"))
                            .with("name", Json.at(call, "function", "name"))
                            .with("input", argumentsOf(call))));
            content = blocks;
        }
        return List.of(Json.object()
                .with("role", "assistant".equals(message.get("role")) ? "assistant" : "user")
                .with("content", content));
    }

    private static Json.Fields block(@Nullable Object part) {
        Image image = Image.in(part).orElse(null);
        if (image == null) {
            return Json.copyOf(part);
        }
        Json.Fields source = image.mediaType().isEmpty()
                ? Json.object().with("type", "url").with("url", image.url())
                : Json.object()
                        .with("type", "base64")
                        .with("media_type", image.mediaType())
                        .with("data", image.base64());
        return Json.object().with("type", "image").with("source", source);
    }
}
