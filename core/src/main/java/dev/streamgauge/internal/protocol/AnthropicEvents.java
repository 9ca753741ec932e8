package dev.streamgauge.internal.protocol;

import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the events and the unstreamed replies of Anthropic's Messages API. The names of a delta's fields say what
 * kind of output it holds.
 */
final class AnthropicEvents implements EventParser.Dialect {
    private static final List<String> TYPES = List.of("content_block_delta", "message_stop", "error");
    private static final List<String> COMMON_REASONS = List.of("max_tokens", "end_turn", "tool_use");

    private static final List<String> BLOCK_TYPES = List.of("tool_use", "thinking", "redacted_thinking");

    @Override
    public void read(EventParser json, Event event) throws IOException {
        for (String name = json.nextField(); name != null; name = json.nextField()) {
            switch (name) {
                case "type" -> {
                    String type = json.readOneOf(TYPES);
                    event.isLast |= type.equals("message_stop");
                    event.hasError |= type.equals("error");
                }
                case "delta", "content_block" -> readBlock(json, event, name.equals("delta"));
                case "content" -> {
                    for (boolean more = json.firstItem(); more; more = json.nextItem()) {
                        readBlock(json, event, false);
                    }
                    event.hasAnswer |= event.hasToolCall;
                }
                case "message" -> readOpening(json, event);
                case "stop_reason" -> json.readFinishReason(COMMON_REASONS);
                case "usage" -> readUsage(json, event, true);
                case "error" -> event.hasError |= json.readError();
                default -> json.skipValue();
            }
        }
    }

    private static void readBlock(EventParser json, Event event, boolean isDelta) throws IOException {
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            switch (name) {
                case "text" -> {
                    event.hasChoice |= isDelta && json.current() == JsonToken.VALUE_STRING;
                    event.hasAnswer |= json.readText();
                }
                case "thinking" -> event.hasReasoning |= json.readReasoning();
                case "partial_json" -> {
                    event.hasToolCall |= json.readArguments();
                    event.hasAnswer |= event.hasToolCall;
                }
                case "stop_reason" -> json.readFinishReason(COMMON_REASONS);
                case "type" -> {
                    String type = json.readOneOf(BLOCK_TYPES);
                    event.hasToolCall |= type.equals("tool_use");
                    event.withholdsReasoning |= type.equals("thinking") || type.equals("redacted_thinking");
                }
                case "id", "name" -> json.skipValue();
                default -> json.skipUnknown(name);
            }
        }
    }

    private static void readOpening(EventParser json, Event event) throws IOException {
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            if (name.equals("usage")) {
                readUsage(json, event, false);
            } else {
                json.skipValue();
            }
        }
    }

    /**
     * Reads the usage. The opening event's output count is a placeholder, so {@code countsOutput} is false for it.
     * {@code input_tokens} leaves out the tokens that were read from the cache or written to it.
     */
    private static void readUsage(EventParser json, Event event, boolean countsOutput) throws IOException {
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            switch (name) {
                case "input_tokens" -> event.uncachedTokens = json.readCount(VariableValues.Role.FIXED);
                case "cache_creation_input_tokens" ->
                    event.cacheWriteTokens = json.readCount(VariableValues.Role.FIXED);
                case "cache_read_input_tokens" -> event.cachedTokens = json.readCount(VariableValues.Role.FIXED);
                case "output_tokens" -> {
                    if (countsOutput) {
                        event.outputTokens = json.readCount(VariableValues.Role.OUTPUT_TOKENS);
                    } else {
                        json.skipValue();
                    }
                }
                case "thinking_tokens" ->
                    event.reasoningTokens = json.readOptionalCount(VariableValues.Role.REASONING_TOKENS);
                case "output_tokens_details" -> readUsage(json, event, false);
                default -> json.skipValue();
            }
        }
    }

    @Override
    public void addToolCalls(@Nullable Object event, AssistantReply answer) {
        for (Object block : Json.listAt(event, "content")) {
            if ("tool_use".equals(Json.at(block, "type"))) {
                answer.addWholeToolCall(Json.at(block, "id"), Json.at(block, "name"), Json.at(block, "input"));
            }
        }
        if (Json.at(event, "content") == null) {
            answer.addToolCall(
                    Json.at(event, "index"),
                    Json.at(event, "content_block", "id"),
                    Json.at(event, "content_block", "name"),
                    Json.at(event, "delta", "partial_json"));
        }
    }
}
