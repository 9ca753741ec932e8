package dev.streamgauge.internal.protocol;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteBufferFeeder;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Parses an event's JSON with Jackson, in place and without allocating strings. A {@link Dialect} reads the JSON tokens
 * through this parser and decides what they mean. The parser also records where the event's output and other variable
 * values are, for the fast path. One parser serves a whole event loop.
 */
public final class EventParser {

    /**
     * Interprets the events of one API. It runs for every event that is parsed, so it should allocate nothing. It must
     * read values only through this parser, because that is how the parser learns which values may vary.
     */
    public interface Dialect {
        /** Reads the rest of an object whose opening brace has been read, and fills in the event. For a custom API it may be any JSON value. */
        void read(EventParser json, Event event) throws IOException;

        /** Returns whether this data is not JSON, but a marker that ends the stream. */
        default boolean isEndMarker(ByteBuffer bytes, int from, int to) {
            return false;
        }

        /** Returns whether a stream that lacks its closing event is truncated, even if it had a finish reason. */
        default boolean needsClosingEvent() {
            return true;
        }

        /** Returns whether the API sends one event on each line, and not server-sent events. */
        default boolean isJsonLines() {
            return false;
        }

        /** Describes the reply if this is the dialect of a custom API, and otherwise returns null. */
        default @Nullable ReplyShape customShape() {
            return null;
        }

        /** Adds the parts of tool calls to {@code answer}, from an event or a whole reply in which {@link #read} found
         * some.
         */
        void addToolCalls(@Nullable Object event, AssistantReply answer);
    }

    private final Dialect dialect;
    private Event event = new Event();
    private JsonParser parser = newParser();
    private boolean locating;
    private boolean separatesChoices;
    private boolean skipsOutput;

    /** The total length of the strings in the value that was last skipped. */
    private int skippedCharacters;

    /** The index of the current token among the event's keys, strings and numbers. */
    private int ordinal;

    public EventParser(Dialect dialect) {
        this.dialect = dialect;
    }

    public Dialect dialect() {
        return dialect;
    }

    /**
     * Reads one JSON object that exactly fills the range.
     *
     * @param locate whether {@link Event#values} is to hold every value that may vary, and not only the output
     * @param severalChoices whether the request asked for several choices. If not, a choice's index means nothing,
     *     since some servers number their events with it
     * @return valid until the next call
     */
    public Event parse(ByteBuffer bytes, int from, int to, boolean locate, boolean severalChoices) throws IOException {
        event.clear();
        separatesChoices = severalChoices;
        locating = locate;
        ordinal = -1;
        try {
            ByteBufferFeeder feeder = (ByteBufferFeeder) parser.getNonBlockingInputFeeder();
            int limit = bytes.limit();
            feeder.feedInput(bytes.limit(to).position(from));
            bytes.limit(limit);
            if (dialect.customShape() != null) {
                readFirstToken(bytes.get(from));
            } else if (bytes.get(from) != '{' || next() != JsonToken.START_OBJECT) {
                throw new IOException("it is not a JSON object");
            }
            dialect.read(this, event);
            if (skipsOutput) {
                event.dropOutput();
            }
            if (!feeder.needMoreInput()) {
                throw new IOException("more follows the JSON object");
            }
            event.values.locate(bytes, from);
            event.outputBytes = event.values.outputBytes();
            return event;
        } catch (IOException e) {
            // The old parser is stuck inside this event.
            parser = newParser();
            throw e;
        }
    }

    /** Gives up the event that was last parsed, which later calls then leave as it is. */
    public Event takeEvent() {
        Event taken = event;
        event = new Event();
        return taken;
    }

    private void readFirstToken(byte first) throws IOException {
        if (first != '{' && first != '[' && first != '"') {
            throw new IOException("it is not a JSON object, list or string");
        }
        next();
    }

    /** Sets whether the events that follow are of a kind that holds no output, and are read only for their counts, errors and end. */
    public void skipOutput(boolean isSkipped) {
        skipsOutput = isSkipped;
    }

    /** Keeps the fast path from matching an event that has another value in the current one's place. */
    void fixValue() {
        recordValue(VariableValues.Role.FIXED);
    }

    /** Reads the current value as answer text, and returns whether it held any output. Some gateways send a list of
     * parts in place of a string.
     */
    boolean readText() throws IOException {
        return readOutput(VariableValues.Role.TEXT);
    }

    boolean readReasoning() throws IOException {
        return readOutput(VariableValues.Role.REASONING);
    }

    boolean readArguments() throws IOException {
        return readOutput(VariableValues.Role.ARGUMENTS);
    }

    boolean separatesChoices() {
        return separatesChoices;
    }

    /** Skips an unknown field that stands where output does, and records in the event how much text the field held. */
    void skipUnknown(String field) throws IOException {
        event.hasUnknownString |=
                current() == JsonToken.VALUE_STRING || current().isStructStart();
        skipValue();
        recordUnknown(field, skippedCharacters);
    }

    void recordUnknown(String field, int characters) {
        if (characters > event.unknownCharacters / 2) {
            event.unknownField = field;
        }
        event.unknownCharacters += characters;
    }

    /** Returns the length of the current value if it is a string, and otherwise 0. */
    int textLength() throws IOException {
        return parser.currentToken() == JsonToken.VALUE_STRING ? parser.getTextLength() : 0;
    }

    /** Returns the current value as a new string. It allocates, so it is for rare events only. */
    String text() throws IOException {
        recordValue(VariableValues.Role.FIXED);
        return parser.getText();
    }

    /** Returns whether the current value is a string with this ending. */
    boolean endsWith(String ending) throws IOException {
        recordValue(VariableValues.Role.FIXED);
        return hasEnding(ending);
    }

    /** Returns the name that equals the current string, or an empty string if none does. */
    String readOneOf(List<String> names) throws IOException {
        for (int i = 0; i < names.size(); i++) {
            if (isText(names.get(i))) {
                return names.get(i);
            }
        }
        skipValue();
        return "";
    }

    /**
     * Enters the current object and moves to its first field, as {@link #nextField} does. A value that is not an object
     * is skipped, and null is returned.
     */
    @Nullable
    String firstField() throws IOException {
        return enters(JsonToken.START_OBJECT) ? nextField() : null;
    }

    /** Enters the current list, and returns whether it has a first item. A value that is not a list is skipped. */
    boolean firstItem() throws IOException {
        return enters(JsonToken.START_ARRAY) && nextItem();
    }

    boolean nextItem() throws IOException {
        return next() != JsonToken.END_ARRAY;
    }

    private boolean enters(JsonToken start) throws IOException {
        if (parser.currentToken() == start) {
            return true;
        }
        skipValue();
        return false;
    }

    /** Moves to the next field's value and returns its name; null at the end of the object. */
    @Nullable
    String nextField() throws IOException {
        if (next() != JsonToken.FIELD_NAME) {
            return null;
        }
        String name = parser.currentName();
        next();
        return name;
    }

    /** Skips the value of an error field, and returns whether it holds one. */
    boolean readError() throws IOException {
        boolean isPresent = current() != JsonToken.VALUE_NULL && current() != JsonToken.VALUE_FALSE && !isText("");
        skipValue();
        return isPresent;
    }

    private boolean readOutput(VariableValues.Role role) throws IOException {
        if (parser.currentToken() != JsonToken.VALUE_STRING) {
            return skipValue();
        }
        if (parser.getTextLength() == 0) {
            return false;
        }
        recordValue(role);
        return true;
    }

    /** The common reasons are matched in place, because allocating a string for each reply would cost time. */
    void readFinishReason(List<String> common) throws IOException {
        recordValue(VariableValues.Role.FIXED);
        if (parser.currentToken() != JsonToken.VALUE_STRING || parser.getTextLength() == 0) {
            skipValue();
            return;
        }
        for (int i = 0; i < common.size(); i++) {
            if (isText(common.get(i))) {
                event.finishReason = common.get(i);
                return;
            }
        }
        event.finishReason = Text.oneLine(parser.getText(), 40).intern();
    }

    /** Reads a token count. {@code role} says which of the event's counts the caller stores it in. */
    int readCount(VariableValues.Role role) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            return RequestRow.ABSENT;
        }
        if (!parser.currentToken().isNumeric() || parser.getIntValue() < 0) {
            throw new IOException(parser.currentName() + " is not a count");
        }
        event.counts++;
        recordValue(role);
        return parser.getIntValue();
    }

    /**
     * Reads a token count that a reply can do without, so an invalid value is treated as absent and not as an error.
     */
    int readOptionalCount(VariableValues.Role role) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT
                && parser.getNumberType() == JsonParser.NumberType.INT
                && parser.getIntValue() >= 0) {
            return readCount(role);
        }
        recordValue(VariableValues.Role.FIXED);
        skipValue();
        return RequestRow.ABSENT;
    }

    /** Skips the current value, and returns whether it was a list or an object with something in it. */
    boolean skipValue() throws IOException {
        int tokens = 0;
        skippedCharacters = 0;
        recordSkipped(parser.currentToken());
        for (int depth = parser.currentToken().isStructStart() ? 1 : 0; depth > 0; tokens++) {
            JsonToken token = next();
            recordSkipped(token);
            if (token.isStructStart()) {
                depth++;
            } else if (token.isStructEnd()) {
                depth--;
            }
        }
        return tokens > 1;
    }

    private void recordSkipped(JsonToken token) throws IOException {
        skippedCharacters += textLength();
        if (!locating) {
            return;
        }
        if (token == JsonToken.FIELD_NAME) {
            recordValue(VariableValues.Role.ANY_KEY);
        } else if (token == JsonToken.VALUE_STRING) {
            recordValue(VariableValues.Role.ANY_STRING);
        } else {
            recordValue(VariableValues.Role.ANY_NUMBER);
        }
    }

    private void recordValue(VariableValues.Role role) {
        if ((locating || role.isOutput()) && isCounted(parser.currentToken())) {
            event.values.add(ordinal, role);
        }
    }

    private static boolean isCounted(JsonToken token) {
        return token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING || token.isNumeric();
    }

    boolean isText(String expected) throws IOException {
        recordValue(VariableValues.Role.FIXED);
        return parser.currentToken() == JsonToken.VALUE_STRING
                && parser.getTextLength() == expected.length()
                && hasEnding(expected);
    }

    private boolean hasEnding(String ending) throws IOException {
        if (textLength() < ending.length()) {
            return false;
        }
        char[] text = parser.getTextCharacters();
        int start = parser.getTextOffset() + parser.getTextLength() - ending.length();
        for (int i = 0; i < ending.length(); i++) {
            if (text[start + i] != ending.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    JsonToken current() {
        return parser.currentToken();
    }

    String fieldName() throws IOException {
        return parser.currentName();
    }

    JsonToken next() throws IOException {
        JsonToken token = parser.nextToken();
        if (token == null || token == JsonToken.NOT_AVAILABLE) {
            throw new IOException("it ends too soon");
        }
        ordinal += isCounted(token) ? 1 : 0;
        return token;
    }

    private static JsonParser newParser() {
        return Uncheck.get(Json.FACTORY::createNonBlockingByteBufferParser);
    }
}
