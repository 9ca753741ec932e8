package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the events and the unstreamed replies of OpenAI's Responses API. Only deltas are tokens, because the
 * events that close an item or the reply repeat all of its text. A server may write an event's type after its delta, so
 * the delta's role is decided last.
 */
final class ResponsesEvents implements EventParser.Dialect {
    private static final List<String> TYPES = List.of(
            "response.output_text.delta",
            "response.reasoning_text.delta",
            "response.reasoning.delta",
            "response.function_call_arguments.delta",
            "response.reasoning_summary_text.delta",
            "response.refusal.delta",
            "response.custom_tool_call_input.delta",
            "response.output_item.added",
            "response.completed",
            "response.incomplete",
            "response.failed",
            "error");
    private static final List<String> ITEM_TYPES = List.of("function_call", "reasoning");
    private static final List<String> STATUSES = List.of("completed", "incomplete", "failed", "cancelled");
    private static final List<String> COMMON_REASONS = List.of("max_output_tokens");

    @Override
    public void read(EventParser json, Event event) throws IOException {
        String type = "";
        boolean hasDelta = false;
        int deltaCharacters = 0;
        for (String name = json.nextField(); name != null; name = json.nextField()) {
            switch (name) {
                case "type" -> type = readType(json);
                case "delta" -> {
                    deltaCharacters += json.textLength();
                    hasDelta |= json.readText();
                }
                case "item" -> readItem(json, event);
                case "output" -> readWholeOutput(json, event);
                case "response" -> {
                    for (String inner = json.firstField(); inner != null; inner = json.nextField()) {
                        readOutcome(inner, json, event);
                    }
                }
                default -> readOutcome(name, json, event);
            }
        }
        if (hasDelta && !TYPES.contains(type)) {
            json.recordUnknown(type.isEmpty() ? "delta" : type, deltaCharacters);
        }
        applyType(type, hasDelta, event);
    }

    /** Returns the event's type. It is empty for an unknown type, unless that type is a kind of delta. */
    private static String readType(EventParser json) throws IOException {
        boolean isDelta = json.endsWith(".delta");
        String known = json.readOneOf(TYPES);
        return known.isEmpty() && isDelta ? json.text() : known;
    }

    private static void applyType(String type, boolean hasDelta, Event event) {
        event.hasToolCall &= type.equals("response.output_item.added") || event.hasAnswer;
        switch (type) {
            case "response.output_text.delta", "response.refusal.delta" -> {
                event.hasChoice = true;
                event.hasAnswer |= hasDelta;
            }
            case "response.reasoning_text.delta",
                    "response.reasoning.delta",
                    "response.reasoning_summary_text.delta" -> {
                event.summarizesReasoning = type.equals("response.reasoning_summary_text.delta");
                event.hasReasoning |= hasDelta;
                event.values.changeOutputRole(0, VariableValues.Role.REASONING);
            }
            case "response.function_call_arguments.delta", "response.custom_tool_call_input.delta" -> {
                event.hasAnswer |= hasDelta;
                event.hasToolCall = hasDelta;
                event.values.changeOutputRole(0, VariableValues.Role.ARGUMENTS);
            }
            case "response.completed", "response.incomplete" -> event.isLast = true;
            case "response.failed", "error" -> event.hasError = true;
            default -> {
                // Another kind of delta, such as audio, is not text of the reply.
                if (hasDelta) {
                    event.values.changeOutputRole(0, VariableValues.Role.FIXED);
                }
            }
        }
    }

    private static void readOutcome(String name, EventParser json, Event event) throws IOException {
        switch (name) {
            case "usage" -> readUsage(json, event);
            case "error" -> event.hasError |= json.readError();
            case "status" -> {
                String status = json.readOneOf(STATUSES);
                event.hasError |= status.equals("failed") || status.equals("cancelled");
                if (event.finishReason == null && !status.isEmpty()) {
                    event.finishReason = status;
                }
            }
            case "incomplete_details" -> {
                for (String inner = json.firstField(); inner != null; inner = json.nextField()) {
                    if (inner.equals("reason")) {
                        json.readFinishReason(COMMON_REASONS);
                    } else {
                        json.skipValue();
                    }
                }
            }
            default -> json.skipValue();
        }
    }

    private static void readUsage(EventParser json, Event event) throws IOException {
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            switch (name) {
                case "input_tokens" -> event.inputTokens = json.readCount(VariableValues.Role.INPUT_TOKENS);
                case "output_tokens" -> event.outputTokens = json.readCount(VariableValues.Role.OUTPUT_TOKENS);
                case "cached_tokens" -> event.cachedTokens = json.readCount(VariableValues.Role.CACHED_TOKENS);
                case "reasoning_tokens" ->
                    event.reasoningTokens = json.readOptionalCount(VariableValues.Role.REASONING_TOKENS);
                case "input_tokens_details", "output_tokens_details" -> readUsage(json, event);
                default -> json.skipValue();
            }
        }
    }

    private static void readItem(EventParser json, Event event) throws IOException {
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            if (name.equals("type")) {
                String type = json.readOneOf(ITEM_TYPES);
                event.hasToolCall |= type.equals("function_call");
                event.withholdsReasoning |= type.equals("reasoning");
            } else {
                json.skipValue();
            }
        }
    }

    private static void readWholeOutput(EventParser json, Event event) throws IOException {
        for (boolean more = json.firstItem(); more; more = json.nextItem()) {
            int valuesBefore = event.values.count();
            String type = "";
            boolean hasText = false;
            for (String name = json.firstField(); name != null; name = json.nextField()) {
                switch (name) {
                    case "type" -> type = json.readOneOf(ITEM_TYPES);
                    case "content", "summary" -> hasText |= readParts(json);
                    default -> json.skipValue();
                }
            }
            if (type.equals("reasoning")) {
                event.hasReasoning |= hasText;
                event.values.changeOutputRole(valuesBefore, VariableValues.Role.REASONING);
            } else {
                event.hasToolCall |= !type.isEmpty();
                event.hasAnswer |= hasText || event.hasToolCall;
            }
        }
    }

    private static boolean readParts(EventParser json) throws IOException {
        boolean hasText = false;
        for (boolean more = json.firstItem(); more; more = json.nextItem()) {
            for (String name = json.firstField(); name != null; name = json.nextField()) {
                if (name.equals("text") || name.equals("refusal")) {
                    hasText |= json.readText();
                } else {
                    json.skipValue();
                }
            }
        }
        return hasText;
    }

    @Override
    public void addToolCalls(@Nullable Object event, AssistantReply answer) {
        for (Object item : Json.listAt(event, "output")) {
            if ("function_call".equals(Json.at(item, "type"))) {
                answer.addWholeToolCall(Json.at(item, "call_id"), Json.at(item, "name"), Json.at(item, "arguments"));
            }
        }
        if (Json.at(event, "output") == null) {
            answer.addToolCall(
                    Json.at(event, "output_index"),
                    Json.at(event, "item", "call_id"),
                    Json.at(event, "item", "name"),
                    Json.at(event, "delta"));
        }
    }
}
