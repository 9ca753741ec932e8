package dev.streamgauge.internal.protocol;

import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Interprets the JSON lines that Ollama's chat API streams. An unstreamed reply is one such line. */
final class OllamaEvents implements EventParser.Dialect {
    private static final List<String> COMMON_REASONS = List.of("length", "stop");

    @Override
    public boolean isJsonLines() {
        return true;
    }

    @Override
    public void read(EventParser json, Event event) throws IOException {
        for (String name = json.nextField(); name != null; name = json.nextField()) {
            switch (name) {
                case "message" -> readMessage(json, event);
                case "done_reason" -> json.readFinishReason(COMMON_REASONS);
                case "prompt_eval_count" -> event.inputTokens = json.readCount(VariableValues.Role.INPUT_TOKENS);
                case "prompt_eval_cached_count" ->
                    event.cachedTokens = json.readCount(VariableValues.Role.CACHED_TOKENS);
                case "eval_count" -> event.outputTokens = json.readCount(VariableValues.Role.OUTPUT_TOKENS);
                case "error" -> event.hasError |= json.readError();
                default -> {
                    event.isLast |= name.equals("done") && json.current() == JsonToken.VALUE_TRUE;
                    json.skipValue();
                }
            }
        }
    }

    private static void readMessage(EventParser json, Event event) throws IOException {
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            switch (name) {
                case "content" -> event.hasAnswer |= json.readText();
                case "thinking" -> event.hasReasoning |= json.readReasoning();
                case "tool_calls" -> {
                    event.hasToolCall |= json.skipValue();
                    event.hasAnswer |= event.hasToolCall;
                }
                case "role" -> json.skipValue();
                default -> json.skipUnknown(name);
            }
        }
    }

    @Override
    public void addToolCalls(@Nullable Object event, AssistantReply answer) {
        for (Object call : Json.listAt(event, "message", "tool_calls")) {
            answer.addWholeToolCall(
                    Json.at(call, "id"), Json.at(call, "function", "name"), Json.at(call, "function", "arguments"));
        }
    }
}
