package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.replies.ToolCall;
import dev.streamgauge.sim.SimulatedRequest;
import dev.streamgauge.workload.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the messages, the tools and the wanted format of a request to the simulator, in the same form for every API. */
final class ChatRequest implements SimulatedRequest {
    /** Spring AI asks for structured output by putting the schema in the prompt, between such fences. */
    private static final Pattern FENCED = Pattern.compile("(?s)```(?:json)?\\s*(\\{.*?})\\s*```");

    private final Map<String, @Nullable Object> body;
    private final List<Message> messages = new ArrayList<>();
    private final List<String> toolResults = new ArrayList<>();

    /** The calls of each of the assistant's messages since the user last spoke. */
    private final List<List<ToolCall>> rounds = new ArrayList<>();

    private String userText = "";
    private boolean isRoundOpen;

    ChatRequest(Map<?, ?> body) {
        this.body = Collections.unmodifiableMap(Json.copyOf(body));
        Stream.of("system", "instructions").filter(body::containsKey).forEach(field -> add("system", body.get(field)));
        for (String field : List.of("prompt", "input")) {
            if (body.get(field) instanceof String text) {
                add("user", text);
            }
        }
        Copies.<Object>joined(Json.listAt(body, "messages"), Json.listAt(body, "input"))
                .forEach(this::read);
    }

    private void read(Object item) {
        if ("function_call_output".equals(Json.at(item, "type"))) {
            add("tool", Json.at(item, "output"));
        } else if ("function_call".equals(Json.at(item, "type"))) {
            addCall(item, "arguments");
        } else if (Json.at(item, "role") instanceof String role) {
            Json.listAt(item, "tool_calls").forEach(call -> addCall(Json.at(call, "function"), "arguments"));
            boolean holdsResults = false;
            for (Object block : Json.listAt(item, "content")) {
                if ("tool_use".equals(Json.at(block, "type"))) {
                    addCall(block, "input");
                } else if ("tool_result".equals(Json.at(block, "type"))) {
                    add("tool", Json.at(block, "content"));
                    holdsResults = true;
                }
            }
            if (!holdsResults && !role.isBlank()) {
                add(role, Json.at(item, "content"));
            }
        }
    }

    private void add(String role, @Nullable Object content) {
        String text = Conversation.textOf(Json.object().with("content", content));
        messages.add(Message.of(role, text));
        if (role.equals("user")) {
            userText = text;
            toolResults.clear();
            rounds.clear();
            isRoundOpen = false;
        } else if (role.equals("tool")) {
            toolResults.add(text);
            isRoundOpen = false;
        }
    }

    private void addCall(@Nullable Object call, String argumentsField) {
        if (!isRoundOpen) {
            rounds.add(new ArrayList<>());
            isRoundOpen = true;
        }
        Object arguments = Json.at(call, argumentsField);
        rounds.get(rounds.size() - 1)
                .add(new ToolCall(
                        String.valueOf(Json.at(call, "name")),
                        Json.copyOf(arguments instanceof String text ? parsedOrNull(text) : arguments)));
    }

    private static @Nullable Object parsedOrNull(String json) {
        try {
            return Json.parse(json);
        } catch (IOException notJson) {
            return null;
        }
    }

    List<List<ToolCall>> rounds() {
        return rounds;
    }

    /** Returns the schema of each offered tool's arguments, by the tool's name. */
    Map<String, Object> toolSchemas() {
        Map<String, Object> schemas = new LinkedHashMap<>();
        for (Object tool : Json.listAt(body, "tools")) {
            Object function = Objects.requireNonNullElse(Json.at(tool, "function"), tool);
            if (Json.at(function, "name") instanceof String name) {
                schemas.put(
                        name,
                        firstOf(Json.at(function, "parameters"), Json.at(function, "input_schema"))
                                .orElse(Map.of()));
            }
        }
        return schemas;
    }

    /** Returns the tools of which the request requires a call; empty if it requires none. */
    List<String> requiredTools() {
        Object choice = body.get("tool_choice");
        if (firstOf(Json.at(choice, "function", "name"), Json.at(choice, "name"))
                        .orElse(null)
                instanceof String name) {
            return List.of(name);
        }
        return "required".equals(choice) || "any".equals(Json.at(choice, "type")) ? tools() : List.of();
    }

    boolean forbidsTools() {
        return "none".equals(body.get("tool_choice")) || "none".equals(Json.at(body, "tool_choice", "type"));
    }

    /** Returns the JSON schema that the reply must fit, if the request asks for JSON. */
    Optional<Object> replySchema() {
        Object format = firstOf(
                        body.get("response_format"),
                        Json.at(body, "text", "format"),
                        Json.at(body, "output_config", "format"),
                        body.get("output_format"))
                .orElse(null);
        boolean wantsAnyObject = "json_object".equals(Json.at(format, "type")) || "json".equals(body.get("format"));
        return firstOf(
                        Json.at(format, "json_schema", "schema"),
                        Json.at(format, "schema"),
                        Json.at(body, "structured_outputs", "json"),
                        body.get("guided_json"),
                        body.get("format") instanceof Map ? body.get("format") : null)
                .or(this::schemaInPrompt)
                .or(() -> wantsAnyObject ? Optional.of(Map.of("type", "object")) : Optional.empty());
    }

    private Optional<Object> schemaInPrompt() {
        if (!userText.contains("\"$schema\"")) {
            return Optional.empty();
        }
        return FENCED.matcher(userText)
                .results()
                .flatMap(block -> Stream.ofNullable(parsedOrNull(block.group(1))))
                .filter(json -> Json.at(json, "$schema") != null)
                .findFirst();
    }

    private static Optional<Object> firstOf(@Nullable Object... candidates) {
        return Arrays.stream(candidates).filter(Objects::nonNull).findFirst();
    }

    @Override
    public String userText() {
        return userText;
    }

    @Override
    public List<String> toolResults() {
        return List.copyOf(toolResults);
    }

    @Override
    public List<String> tools() {
        return List.copyOf(toolSchemas().keySet());
    }

    @Override
    public List<Message> messages() {
        return List.copyOf(messages);
    }

    @Override
    public Map<String, @Nullable Object> body() {
        return body;
    }
}
