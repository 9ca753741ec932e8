package dev.streamgauge.internal.protocol;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Reads an event's JSON with Jackson, in place and without making strings. It gives a {@link Dialect} the tokens, and
 * the dialect says what they mean. One parser serves a whole event loop.
 */
public final class EventParser {

    /**
     * What one API's events mean. It runs for every event that is parsed, so it should allocate nothing. It must
     * read values through this parser alone, which learns from that which of them may vary.
     */
    public interface Dialect {
        /** Reads the rest of an object whose opening brace has been read, and fills in the event. */
        void read(EventParser json, Event event) throws IOException;

        /** Whether this data is not JSON, but a marker that ends the stream. */
        default boolean isEndMarker(ByteBuffer bytes, int from, int to) {
            return false;
        }

        /** Whether a stream is cut short without its closing event, even after a finish reason. */
        default boolean needsClosingEvent() {
            return true;
        }

        /** Whether each line is an event, in place of server-sent events. */
        default boolean isJsonLines() {
            return false;
        }

        /** Takes the parts of tool calls from an event, or a whole reply, in which {@link #read} found some. */
        void addToolCalls(@Nullable Object event, AssistantReply answer);
    }

    private final Dialect dialect;
    private final Event event = new Event();
    private JsonParser parser = newParser();
    private boolean locating;
    private boolean separatesChoices;

    /** How many characters the strings in the value that was last skipped had. */
    private int skippedCharacters;

    /** Of the current token, among the event's keys, strings and numbers. */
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
    @SuppressWarnings("ByteBufferBackingArray") // Every buffer that gets here is over a whole array.
    public Event parse(ByteBuffer bytes, int from, int to, boolean locate, boolean severalChoices) throws IOException {
        event.clear();
        separatesChoices = severalChoices;
        locating = locate;
        ordinal = -1;
        try {
            ByteArrayFeeder feeder = (ByteArrayFeeder) parser.getNonBlockingInputFeeder();
            feeder.feedInput(bytes.array(), from, to);
            if (bytes.get(from) != '{' || next() != JsonToken.START_OBJECT) {
                throw new IOException("it is not a JSON object");
            }

            dialect.read(this, event);
            if (!feeder.needMoreInput()) {
                throw new IOException("more follows the JSON object");
            }
            event.values.locate(bytes, from);
            return event;
        } catch (IOException e) {
            // The old parser is stuck inside this event.
            parser = newParser();
            throw e;
        }
    }

    /** Whether there was any output; some gateways send a list of parts in place of a string. */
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

    /** Skips a field that stands where output does, and notes in the event how much text it held. */
    void skipUnknown(String field) throws IOException {
        skipValue();
        noteUnknown(field, skippedCharacters);
    }

    void noteUnknown(String field, int characters) {
        if (characters > event.unknownCharacters / 2) {
            event.unknownField = field;
        }
        event.unknownCharacters += characters;
    }

    /** The length of the current value if it is a string, and otherwise 0. */
    int textLength() throws IOException {
        return parser.currentToken() == JsonToken.VALUE_STRING ? parser.getTextLength() : 0;
    }

    /** The current value as a new string, which is for rare events only. */
    String text() throws IOException {
        note(VariableValues.Role.FIXED);
        return parser.getText();
    }

    /** Whether the current value is a string with this ending. */
    boolean endsWith(String ending) throws IOException {
        note(VariableValues.Role.FIXED);
        return hasEnding(ending);
    }

    /** The one of these that the current string is, or else an empty one. */
    String readOneOf(List<String> names) throws IOException {
        for (int i = 0; i < names.size(); i++) {
            if (isText(names.get(i))) {
                return names.get(i);
            }
        }
        skipValue();
        return "";
    }

    /** Enters the current value as {@link #nextField} does. One that is no object is skipped, and has no fields. */
    @Nullable
    String firstField() throws IOException {
        return enters(JsonToken.START_OBJECT) ? nextField() : null;
    }

    /** The same for a list. */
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
        note(role);
        return true;
    }

    /** The usual reasons are matched in place, because making a string for each reply would cost time. */
    void readFinishReason(List<String> usual) throws IOException {
        note(VariableValues.Role.FIXED);
        if (parser.currentToken() != JsonToken.VALUE_STRING || parser.getTextLength() == 0) {
            skipValue();
            return;
        }
        for (int i = 0; i < usual.size(); i++) {
            if (isText(usual.get(i))) {
                event.finishReason = usual.get(i);
                return;
            }
        }
        event.finishReason = Text.oneLine(parser.getText(), 40).intern();
    }

    /** {@code role} says which of the event's counts the caller puts it in. */
    int readCount(VariableValues.Role role) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            return RequestRow.ABSENT;
        }
        if (!parser.currentToken().isNumeric() || parser.getIntValue() < 0) {
            throw new IOException(parser.currentName() + " is not a count");
        }
        event.counts++;
        note(role);
        return parser.getIntValue();
    }

    /** The same for a number that a reply can do without, so that an odd value is absent and not an error. */
    int readOptionalCount(VariableValues.Role role) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT
                && parser.getNumberType() == JsonParser.NumberType.INT
                && parser.getIntValue() >= 0) {
            return readCount(role);
        }
        note(VariableValues.Role.FIXED);
        skipValue();
        return RequestRow.ABSENT;
    }

    /** Returns whether it was a list or object with something in it. */
    boolean skipValue() throws IOException {
        int tokens = 0;
        skippedCharacters = 0;
        noteSkipped(parser.currentToken());
        for (int depth = parser.currentToken().isStructStart() ? 1 : 0; depth > 0; tokens++) {
            JsonToken token = next();
            noteSkipped(token);
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        }
        return tokens > 1;
    }

    private void noteSkipped(JsonToken token) throws IOException {
        skippedCharacters += textLength();
        if (locating) {
            note(
                    token == JsonToken.FIELD_NAME
                            ? VariableValues.Role.ANY_KEY
                            : token == JsonToken.VALUE_STRING
                                    ? VariableValues.Role.ANY_STRING
                                    : VariableValues.Role.ANY_NUMBER);
        }
    }

    private void note(VariableValues.Role role) {
        if ((locating || role.isOutput()) && isCounted(parser.currentToken())) {
            event.values.note(ordinal, role);
        }
    }

    private static boolean isCounted(JsonToken token) {
        return token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING || token.isNumeric();
    }

    boolean isText(String expected) throws IOException {
        note(VariableValues.Role.FIXED);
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
        return Uncheck.get(Json.FACTORY::createNonBlockingByteArrayParser);
    }
}
