package dev.streamgauge.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.samples.RequestRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the events and the unstreamed replies of OpenAI's completions and chat APIs, including the variations that
 * engines and gateways send.
 */
final class OpenAiEvents implements EventParser.Dialect {
    private static final byte[] DONE = "[DONE]".getBytes(US_ASCII);
    private static final List<String> COMMON_FINISH_REASONS = List.of("length", "stop", "tool_calls");

    private static final List<String> DETAIL_TYPES =
            List.of("reasoning.text", "reasoning.summary", "reasoning.encrypted");

    @Override
    public boolean isEndMarker(ByteBuffer bytes, int from, int to) {
        boolean same = to - from == DONE.length;
        for (int i = 0; same && i < DONE.length; i++) {
            same = bytes.get(from + i) == DONE[i];
        }
        return same;
    }

    @Override
    public boolean needsClosingEvent() {
        return false;
    }

    @Override
    public void addToolCalls(@Nullable Object event, AssistantReply answer) {
        for (Object choice : Json.listAt(event, "choices")) {
            if (!answer.hasSeveralChoices() || !(Json.at(choice, "index") instanceof Integer index && index > 0)) {
                addToolCallsOf(choice, answer);
            }
        }
    }

    private static void addToolCallsOf(@Nullable Object choice, AssistantReply answer) {
        for (String holder : List.of("delta", "message")) {
            for (Object part : Json.listAt(choice, holder, "tool_calls")) {
                answer.addToolCall(
                        Json.at(part, "index"),
                        Json.at(part, "id"),
                        Json.at(part, "function", "name"),
                        Json.at(part, "function", "arguments"));
            }
        }
    }

    @Override
    public void read(EventParser json, Event event) throws IOException {
        while (json.next() == JsonToken.FIELD_NAME) {
            String name = json.fieldName();
            JsonToken value = json.next();
            if (value == JsonToken.START_ARRAY && name.equals("choices")) {
                while (json.next() != JsonToken.END_ARRAY) {
                    if (json.separatesChoices()) {
                        readOneOfSeveralChoices(json, event);
                    } else {
                        readChoice(json, event);
                    }
                }
            } else if (value == JsonToken.START_OBJECT && name.equals("usage")) {
                readUsage(json, event);
            } else if (name.equals("error")) {
                event.hasError |= json.readError();
            } else {
                event.hasError |= name.equals("object") && json.isText("error");
                json.skipValue();
            }
        }
    }

    /**
     * Reads a choice as if the event had no other, to see what this choice gained. Only the first choice's text is
     * kept.
     */
    private static void readOneOfSeveralChoices(EventParser json, Event event) throws IOException {
        boolean hadAnswer = event.hasAnswer;
        boolean hadReasoning = event.hasReasoning;
        String earlierReason = event.finishReason;
        int valuesBefore = event.values.count();
        event.hasAnswer = false;
        event.hasReasoning = false;
        event.finishReason = null;

        int index = readChoice(json, event);
        if (event.hasAnswer || event.hasReasoning) {
            event.choicesWithOutput.set(index);
        } else if (event.finishReason == null) {
            event.emptyChoices.set(index);
        }
        if (event.finishReason != null) {
            event.finishedChoices.set(index);
        }
        if (index > 0) {
            event.values.changeOutputRole(valuesBefore, VariableValues.Role.ARGUMENTS);
        }

        event.hasAnswer |= hadAnswer;
        event.hasReasoning |= hadReasoning;
        if (event.finishReason == null) {
            event.finishReason = earlierReason;
        }
    }

    /** Reads a choice and returns its index, which is 0 unless the request asked for several choices. */
    private static int readChoice(EventParser json, Event event) throws IOException {
        if (json.current() != JsonToken.START_OBJECT) {
            throw new IOException("a choice is not a JSON object");
        }
        event.hasChoice = true;
        int index = 0;
        for (String name = json.nextField(); name != null; name = json.nextField()) {
            switch (name) {
                case "text" -> event.hasAnswer |= json.readText();
                case "delta", "message" -> readDelta(json, event);
                case "finish_reason" -> json.readFinishReason(COMMON_FINISH_REASONS);
                case "error" -> event.hasError |= json.readError();
                default -> {
                    if (name.equals("index") && json.separatesChoices()) {
                        index = Math.max(0, json.readCount(VariableValues.Role.FIXED));
                    } else if (json.current() == JsonToken.VALUE_STRING) {
                        json.skipUnknown(name);
                    } else {
                        json.skipValue();
                    }
                }
            }
        }
        if (index >= RequestRow.MAX_CHOICES) {
            throw new IOException(
                    "a choice's index is " + index + ", and the limit is " + (RequestRow.MAX_CHOICES - 1));
        }
        return index;
    }

    private static void readDelta(EventParser json, Event event) throws IOException {
        boolean reasoned = false;
        for (String name = json.firstField(); name != null; name = json.nextField()) {
            switch (name) {
                case "content", "refusal" -> {
                    if (json.current() == JsonToken.START_ARRAY) {
                        readParts(json, event, false);
                    } else {
                        event.hasAnswer |= json.readText();
                    }
                }
                case "reasoning", "reasoning_content", "reasoning_text", "thinking" -> {
                    // Some versions of vLLM, and OpenRouter, send the same reasoning under two names.
                    if (reasoned) {
                        json.skipValue();
                    } else {
                        reasoned = json.readReasoning();
                    }
                }
                case "reasoning_details" -> reasoned |= readReasoningDetails(json, event, reasoned);
                case "tool_calls", "function_call" -> {
                    event.hasToolCall |= json.skipValue();
                    event.hasAnswer |= event.hasToolCall;
                }
                case "role" -> {
                    event.hasRole |= json.current() == JsonToken.VALUE_STRING;
                    json.skipValue();
                }
                default -> json.skipUnknown(name);
            }
        }
        event.hasReasoning |= reasoned;
    }

    /** Reads OpenRouter's list of pieces of reasoning, and returns whether it had text that was not read before. */
    private static boolean readReasoningDetails(EventParser json, Event event, boolean isRepeated) throws IOException {
        boolean hasText = false;
        for (boolean more = json.firstItem(); more; more = json.nextItem()) {
            for (String name = json.firstField(); name != null; name = json.nextField()) {
                if (name.equals("type")) {
                    String type = json.readOneOf(DETAIL_TYPES);
                    event.summarizesReasoning |= type.equals("reasoning.summary");
                    event.withholdsReasoning |= type.equals("reasoning.encrypted");
                } else if (!isRepeated && (name.equals("text") || name.equals("summary"))) {
                    hasText |= json.readReasoning();
                } else {
                    json.skipValue();
                }
            }
        }
        return hasText;
    }

    /**
     * Reads content that is a list of parts, as Mistral sends. A part that holds thinking has a list of parts of its
     * own.
     */
    private static void readParts(EventParser json, Event event, boolean isThinking) throws IOException {
        for (boolean more = json.firstItem(); more; more = json.nextItem()) {
            if (json.current() == JsonToken.VALUE_STRING) {
                readPartText(json, event, isThinking);
                continue;
            }
            for (String name = json.firstField(); name != null; name = json.nextField()) {
                if (name.equals("type")) {
                    json.skipValue();
                } else if (name.equals("thinking") && json.current() == JsonToken.START_ARRAY) {
                    readParts(json, event, true);
                } else if (name.equals("text") || name.equals("thinking")) {
                    readPartText(json, event, isThinking || name.equals("thinking"));
                } else {
                    json.skipUnknown(name);
                }
            }
        }
    }

    private static void readPartText(EventParser json, Event event, boolean isThinking) throws IOException {
        if (isThinking) {
            event.hasReasoning |= json.readReasoning();
        } else {
            event.hasAnswer |= json.readText();
        }
    }

    private static void readUsage(EventParser json, Event event) throws IOException {
        while (json.next() == JsonToken.FIELD_NAME) {
            String name = json.fieldName();
            JsonToken value = json.next();
            switch (name) {
                case "prompt_tokens" -> event.inputTokens = json.readCount(VariableValues.Role.INPUT_TOKENS);
                case "completion_tokens" -> event.outputTokens = json.readCount(VariableValues.Role.OUTPUT_TOKENS);
                case "cached_tokens" -> event.cachedTokens = json.readCount(VariableValues.Role.CACHED_TOKENS);
                case "reasoning_tokens" ->
                    event.reasoningTokens = json.readOptionalCount(VariableValues.Role.REASONING_TOKENS);
                default -> {
                    if (value == JsonToken.START_OBJECT
                            && (name.equals("prompt_tokens_details") || name.equals("completion_tokens_details"))) {
                        readUsage(json, event);
                    } else {
                        json.skipValue();
                    }
                }
            }
        }
    }
}
