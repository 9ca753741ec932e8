package dev.streamgauge.internal.reading;

import static dev.streamgauge.internal.plan.CustomApiSettings.REPLY_END;
import static dev.streamgauge.internal.plan.CustomApiSettings.REPLY_EVENT;
import static dev.streamgauge.internal.plan.CustomApiSettings.REPLY_TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.protocol.ReplyShape;
import dev.streamgauge.internal.protocol.ReplyShape.Format;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Splits the streamed reply of a custom API into events for its {@link ReplyReader}. It decides which events hold text and which one ends
 * the reply, reads plain text itself, and passes JSON on. It also refuses a reply that is plainly not in the format that the user named.
 */
final class CustomReply implements SseFramer.NamedSink {
    private static final byte[] USUAL_END = "[DONE]".getBytes(UTF_8);
    private static final byte[] DEFAULT_NAME = "message".getBytes(UTF_8);
    private static final byte[] JSON_START = "{\"".getBytes(UTF_8);

    /** A model's own text can start like a JSON object, but this many events in a row that are whole objects are not its tokens. */
    private static final int JSON_EVENTS_TO_REFUSE = 2;

    private final ReplyReader reader;
    private final ReplyShape shape;
    private final Format format;
    private final SseFramer sse;
    private final LineFramer lines;
    private final PlainText plain;

    /** The chunk that is being read, which is collected only to look for an end marker in it. */
    private final Bytes chunk;

    private final byte @Nullable [] endMarker;
    private final byte @Nullable [] statedName;

    /** The name of the events that hold text. Unless the user stated it, it is that of the first such event. */
    private byte @Nullable [] textName;

    /** The kind of the first JSON event that held text. */
    private @Nullable String textKind;

    private boolean textIsUnnamed;
    private boolean isWhole;
    private boolean isLabelledAsEvents;
    private int jsonEvents;

    CustomReply(ReplyReader reader, ReplyShape shape, ReplyMemoryBudget budget) {
        this.reader = reader;
        this.shape = shape;
        this.format = shape.format();
        this.sse = new SseFramer(this, budget);
        this.lines = new LineFramer(this, budget);
        this.plain = new PlainText(budget);
        this.chunk = new Bytes(budget);
        this.endMarker = shape.literal(REPLY_END)
                .map(marker -> marker.strip().getBytes(UTF_8))
                .orElse(null);
        this.statedName = shape.literal(REPLY_EVENT)
                .map(name -> name.strip().getBytes(UTF_8))
                .orElse(null);
    }

    boolean isOneDocument() {
        return format == Format.JSON;
    }

    void start(boolean keepsText) {
        plain.start(keepsText);
        textName = statedName;
        textKind = null;
        textIsUnnamed = false;
        jsonEvents = 0;
    }

    void head(HttpHeaders headers) throws BadReply {
        isWhole = headers.contains(HttpHeaderNames.CONTENT_LENGTH);
        String type = headers.get(HttpHeaderNames.CONTENT_TYPE, "").toLowerCase(Locale.ROOT);
        if (format == Format.TEXT && type.matches("text/(event-stream|html).*|application/(\\w+\\+)?json.*")) {
            throw BadReply.malformed(
                    "the reply is " + Text.oneLine(type, 60)
                            + ", and plain text was expected; name its format (--reply, or CustomApi.reply), or check the route");
        }
        isLabelledAsEvents = type.startsWith("text/event-stream");
    }

    void body(ByteBuffer bytes, int from, int to, boolean endsChunk) throws BadReply {
        if (format == Format.JSON_LINES) {
            lines.read(bytes, from, to);
        } else if (format != Format.TEXT) {
            sse.read(bytes, from, to);
        } else if (!reader.isDone()) {
            readPlainText(bytes, from, to, endsChunk && !isWhole);
        }
    }

    private void readPlainText(ByteBuffer bytes, int from, int to, boolean endsEvent) throws BadReply {
        if (endMarker != null) {
            if (chunk.length() > SseFramer.MAX_EVENT_BYTES) {
                throw BadReply.malformed("a chunk of the reply is longer than 16 MiB");
            }
            chunk.append(bytes, from, to);
            if (endsEvent) {
                endChunk(endMarker);
            }
            return;
        }
        plain.add(bytes, from, to);
        if (endsEvent || isWhole) {
            reader.addPlainText(!isWhole);
        }
    }

    private void endChunk(byte[] marker) throws BadReply {
        ByteBuffer bytes = chunk.buffer();
        int markerFrom = SseFramer.trimEnd(bytes, 0, chunk.length()) - marker.length;
        boolean isLast = markerFrom >= 0 && SseFramer.startsWith(bytes, markerFrom, chunk.length(), marker);
        int textEnd = isLast ? SseFramer.trimEnd(bytes, 0, markerFrom) : chunk.length();
        if (textEnd > 0) {
            plain.add(bytes, 0, textEnd);
            reader.addPlainText(!isWhole);
        }
        chunk.clear();
        if (isLast) {
            reader.markDone();
        }
    }

    /** An event that is one line of plain text needs no template, since only its end has to be found. */
    @Override
    public int matchTemplate(ByteBuffer bytes, int from, int to) throws BadReply {
        if (format != Format.SSE_TEXT) {
            return reader.matchTemplate(bytes, from, to);
        }
        if (!textIsUnnamed || reader.isDone() || !SseFramer.startsWith(bytes, from, to, SseFramer.DATA)) {
            return -1;
        }
        int data = from + SseFramer.DATA.length;
        int end = SseFramer.lineEnd(bytes, data, to);
        if (end + 1 >= to || bytes.get(end) != '\n' || bytes.get(end + 1) != '\n' || isEndMarker(bytes, data, end)) {
            return -1;
        }
        if (plain.addDataLine(bytes, data, end)) {
            reader.addPlainText(true);
        } else {
            reader.addOtherEvent();
        }
        return end + 2;
    }

    @Override
    public void named(
            ByteBuffer event, int nameFrom, int nameTo, ByteBuffer data, int from, int to, int eventFrom, int eventTo)
            throws BadReply {
        if (reader.isDone()) {
            return;
        }
        boolean isLast = endMarker != null && equalBytes(event, nameFrom, nameTo, endMarker);
        boolean mayHoldText = !isLast && (statedName == null || hasName(event, nameFrom, nameTo, statedName));
        int start = SseFramer.skipBlanks(data, from, to);
        reader.addOtherEvent();
        if (isEndMarker(data, from, to)) {
            isLast = true;
        } else if (format == Format.SSE_TEXT) {
            if (mayHoldText && addDataLines(data, from, to)) {
                requireOneName(event, nameFrom, nameTo);
                requirePlainText(data, start, SseFramer.trimEnd(data, start, to));
                reader.addPlainText(true);
            }
        } else if (start < to && mayHoldText) {
            int tokenEvents = reader.tokenEvents();
            reader.data(data, start, SseFramer.trimEnd(data, start, to), eventFrom, eventTo);
            if (reader.tokenEvents() > tokenEvents && !shape.settings().has(REPLY_EVENT)) {
                requireOneName(event, nameFrom, nameTo);
            }
        } else if (start < to && data.get(start) == '{') {
            reader.dataWithoutOutput(data, start, SseFramer.trimEnd(data, start, to));
        }
        if (isLast) {
            reader.markDone();
        }
    }

    private boolean addDataLines(ByteBuffer data, int from, int to) throws BadReply {
        int end = SseFramer.lineEnd(data, from, to);
        boolean hasText = plain.addDataLine(data, from, end);
        while (end < to) {
            plain.addLineBreak();
            int line = end + 1;
            end = SseFramer.lineEnd(data, line, to);
            plain.addDataLine(data, line, end);
            hasText = true;
        }
        return hasText;
    }

    private void requireOneName(ByteBuffer event, int from, int to) throws BadReply {
        if (textName == null) {
            textName = from == to ? DEFAULT_NAME : Bytes.text(event, from, to).getBytes(UTF_8);
        } else if (!hasName(event, from, to, textName)) {
            throw BadReply.malformed("the stream has events named \"" + new String(textName, UTF_8) + "\" and \""
                    + (from == to ? "message" : Bytes.text(event, from, to))
                    + "\"; name the one that holds the text (--reply-event, or Reply.textEvent)");
        }
    }

    /** A status or a list of sources may have text in the same field as a token, and must not be timed as one. */
    void requireOneKind(String kind) throws BadReply {
        if (textKind == null) {
            textKind = kind;
        } else if (!textKind.equals(kind) && !shape.settings().has(REPLY_EVENT)) {
            throw BadReply.malformed(
                    "events of two kinds have text, " + Text.oneLine(textKind, 60) + " and " + Text.oneLine(kind, 60)
                            + "; name the one that holds the answer (--reply-event, or Reply.textEvent)");
        }
    }

    /** Returns advice to follow a message on bad JSON, if the reply's own media type shows the cause. */
    String adviceOnBadJson() {
        return isLabelledAsEvents && !format.isSse()
                ? "it is an event stream, so use --reply sse-json, or Reply.sseJson; "
                : "";
    }

    private void requirePlainText(ByteBuffer data, int from, int to) throws BadReply {
        boolean isObject = SseFramer.startsWith(data, from, to, JSON_START) && data.get(to - 1) == '}';
        if (!isObject) {
            textIsUnnamed = reader.usesFastPath() && Arrays.equals(textName, DEFAULT_NAME);
        } else if (jsonEvents == reader.tokenEvents() && ++jsonEvents == JSON_EVENTS_TO_REFUSE) {
            throw BadReply.malformed(
                    "the events hold JSON, and plain text was expected; use --reply sse-json, or Reply.sseJson: "
                            + Bytes.text(data, from, to));
        }
    }

    private static boolean hasName(ByteBuffer event, int from, int to, byte[] name) {
        return from == to ? Arrays.equals(name, DEFAULT_NAME) : equalBytes(event, from, to, name);
    }

    /** Many services end with OpenAI's marker, which is no token even if the user has not named it. */
    private boolean isEndMarker(ByteBuffer bytes, int from, int to) {
        byte[] marker = endMarker == null ? USUAL_END : endMarker;
        if (to - from < marker.length) {
            return false;
        }
        int start = SseFramer.skipBlanks(bytes, from, to);
        return equalBytes(bytes, start, SseFramer.trimEnd(bytes, start, to), marker);
    }

    private static boolean equalBytes(ByteBuffer bytes, int from, int to, byte[] expected) {
        return to - from == expected.length && SseFramer.startsWith(bytes, from, to, expected);
    }

    /** Receives a line of JSON lines. */
    @Override
    public void data(ByteBuffer bytes, int from, int to, int eventFrom, int eventTo) throws BadReply {
        if (isEndMarker(bytes, from, to)) {
            reader.markDone();
        } else {
            reader.data(bytes, from, to, eventFrom, eventTo);
        }
    }

    @Override
    public void error(String data) throws BadReply {
        reader.error(data);
    }

    @Override
    public void garbage(String line) throws BadReply {
        reader.garbage(line);
    }

    /** Reads what is left at the end of the reply, which is a last event that lacks its line break. */
    void end() throws BadReply {
        sse.end();
        lines.end();
        if (endMarker != null && chunk.length() > 0) {
            endChunk(endMarker);
        }
    }

    /** Takes all of a JSON document as the text, if the user named no field for it. */
    void addDocument(ByteBuffer bytes, int from, int to) throws BadReply {
        if (!shape.settings().has(REPLY_TEXT)) {
            plain.add(bytes, from, to);
        }
    }

    /** Returns the end marker that a whole reply must have, if the user named one. */
    Optional<String> requiredEnd() {
        return shape.settings().find(REPLY_END);
    }

    /** Says where text was looked for, as words that follow "no text". */
    String placeOfText() {
        return shape.settings()
                        .find(REPLY_TEXT)
                        .map(pointer -> " at \"" + pointer + "\"")
                        .orElse("")
                + shape.settings()
                        .find(REPLY_EVENT)
                        .map(name -> " in an event \"" + name + "\"")
                        .orElse("")
                + " when read as " + shape.settings().get(CustomApiSettings.REPLY_FORMAT);
    }

    /** Returns the plain text so far as the contents of a JSON string, and frees it. */
    byte[] takeEscapedText() {
        return plain.takeEscaped(format == Format.SSE_TEXT);
    }

    void release() {
        sse.reset();
        lines.reset();
        chunk.release();
        plain.release();
    }
}
