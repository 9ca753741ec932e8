package dev.streamgauge.load;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteBufferFeeder;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.internal.RequestRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an event's JSON with Jackson, in place and without making strings. One serves a whole loop. */
final class EventParser {
    private static final List<String> USUAL_FINISH_REASONS = List.of("length", "stop", "tool_calls");

    private final Event event = new Event();
    private JsonParser parser = newParser();
    private @Nullable StringBuilder keptText;
    private long startOffset;

    /**
     * Reads one JSON object that exactly fills the range.
     *
     * @param locateText whether to fill in {@link Event#textEnd}, which allocates
     * @return valid until the next call
     */
    Event parse(ByteBuffer bytes, int from, int to, boolean locateText, @Nullable StringBuilder text) throws BadReply {
        event.clear();
        keptText = text;
        int limit = bytes.limit();
        try {
            ByteBufferFeeder feeder = (ByteBufferFeeder) parser.getNonBlockingInputFeeder();
            feeder.feedInput(bytes.limit(to).position(from));
            if (bytes.get(from) != '{' || next() != JsonToken.START_OBJECT) {
                throw new IOException("it is not a JSON object");
            }
            startOffset = locateText ? parser.currentLocation().getByteOffset() - 1 : -1;
            readTopLevel();
            if (!feeder.needMoreInput()) {
                throw new IOException("more follows the JSON object");
            }
            return event;
        } catch (IOException e) {
            // The old parser is stuck inside this event.
            parser = newParser();
            String problem = Json.problemAlone(e);
            throw BadReply.malformed("the reply holds bad JSON (" + problem + "): " + Bytes.text(bytes, from, to));
        } finally {
            bytes.limit(limit).position(0);
        }
    }

    private void readTopLevel() throws IOException {
        while (next() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            JsonToken value = next();
            if (value == JsonToken.START_ARRAY && name.equals("choices")) {
                while (next() != JsonToken.END_ARRAY) {
                    readChoice();
                }
            } else if (value == JsonToken.START_OBJECT && name.equals("usage")) {
                readUsage();
            } else {
                event.hasError |= name.equals("error") ? isPresent(value) : name.equals("object") && isText("error");
                skipValue();
            }
        }
    }

    private void readChoice() throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw new IOException("a choice is not a JSON object");
        }
        event.hasChoice = true;
        while (next() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            JsonToken value = next();
            switch (name) {
                case "text" -> event.hasAnswer |= readText();
                case "delta", "message" -> readDelta();
                case "finish_reason" -> readFinishReason();
                default -> {
                    event.hasError |= name.equals("error") && isPresent(value);
                    skipValue();
                }
            }
        }
    }

    private void readDelta() throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            skipValue();
            return;
        }
        boolean reasoned = false;
        while (next() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            JsonToken value = next();
            switch (name) {
                case "content", "refusal" -> event.hasAnswer |= readText();
                case "reasoning", "reasoning_content" -> {
                    // Some versions of vLLM send the same reasoning under both names.
                    if (reasoned) {
                        skipValue();
                    } else {
                        reasoned = readText();
                    }
                }
                case "tool_calls", "function_call" -> event.hasAnswer |= skipValue();
                default -> {
                    event.hasRole |= value == JsonToken.VALUE_STRING && name.equals("role");
                    skipValue();
                }
            }
        }
        event.hasReasoning |= reasoned;
    }

    /** Whether there was any output; some gateways send a list of parts in place of a string. */
    private boolean readText() throws IOException {
        if (parser.currentToken() != JsonToken.VALUE_STRING) {
            return skipValue();
        }
        if (parser.getTextLength() == 0) {
            return false;
        }
        event.texts++;
        if (startOffset >= 0) {
            event.textEnd = (int) (parser.currentLocation().getByteOffset() - startOffset) - 1;
        }
        if (keptText != null) {
            keptText.append(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
        }
        return true;
    }

    private void readFinishReason() throws IOException {
        if (parser.currentToken() != JsonToken.VALUE_STRING || parser.getTextLength() == 0) {
            skipValue();
            return;
        }
        for (int i = 0; i < USUAL_FINISH_REASONS.size(); i++) {
            if (isText(USUAL_FINISH_REASONS.get(i))) {
                event.finishReason = USUAL_FINISH_REASONS.get(i);
                return;
            }
        }
        event.finishReason = Text.oneLine(parser.getText(), 40).intern();
    }

    private void readUsage() throws IOException {
        while (next() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            JsonToken value = next();
            switch (name) {
                case "prompt_tokens" -> event.inputTokens = readCount();
                case "completion_tokens" -> event.outputTokens = readCount();
                case "cached_tokens" -> event.cachedTokens = readCount();
                default -> {
                    if (value == JsonToken.START_OBJECT && name.equals("prompt_tokens_details")) {
                        readUsage();
                    } else {
                        skipValue();
                    }
                }
            }
        }
    }

    private int readCount() throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            return RequestRow.ABSENT;
        }
        if (!parser.currentToken().isNumeric() || parser.getIntValue() < 0) {
            throw new IOException(parser.currentName() + " is not a count");
        }
        return parser.getIntValue();
    }

    /** Returns whether it was a list or object with something in it. */
    private boolean skipValue() throws IOException {
        int tokens = 0;
        for (int depth = parser.currentToken().isStructStart() ? 1 : 0; depth > 0; tokens++) {
            JsonToken token = next();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        }
        return tokens > 1;
    }

    private boolean isPresent(JsonToken value) throws IOException {
        return value != JsonToken.VALUE_NULL && value != JsonToken.VALUE_FALSE && !isText("");
    }

    private boolean isText(String expected) throws IOException {
        if (parser.currentToken() != JsonToken.VALUE_STRING || parser.getTextLength() != expected.length()) {
            return false;
        }
        char[] text = parser.getTextCharacters();
        for (int i = 0; i < expected.length(); i++) {
            if (text[parser.getTextOffset() + i] != expected.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private JsonToken next() throws IOException {
        JsonToken token = parser.nextToken();
        if (token == null || token == JsonToken.NOT_AVAILABLE) {
            throw new IOException("it ends too soon");
        }
        return token;
    }

    private static JsonParser newParser() {
        try {
            return Json.FACTORY.createNonBlockingByteBufferParser();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
