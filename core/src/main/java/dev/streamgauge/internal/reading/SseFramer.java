package dev.streamgauge.internal.reading;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;

/**
 * Splits a reply's body into server-sent events (SSE) for {@link ReplyReader}. Only an event that straddles two reads
 * or chunks is copied.
 */
final class SseFramer {
    static final int MAX_EVENT_BYTES = 16 << 20;
    static final byte[] DATA = "data:".getBytes(US_ASCII);
    private static final byte[] EVENT = "event:".getBytes(US_ASCII);
    private static final byte[] ERROR = "error:".getBytes(US_ASCII);
    private static final byte[] PING_NAME = "ping".getBytes(US_ASCII);
    private static final byte[] ERROR_NAME = "error".getBytes(US_ASCII);
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    interface Sink {
        /**
         * Consumes the event at {@code from} if it matches the {@link EventTemplate}. Returns where it ends, or else
         * -1.
         */
        int matchTemplate(ByteBuffer bytes, int from, int to) throws BadReply;

        /**
         * Receives an event's data, trimmed. The whole event runs from {@code eventFrom} to {@code eventTo}.
         * {@code eventFrom} is -1 if several data lines were joined, or if one of the event's lines was garbage.
         */
        void data(ByteBuffer bytes, int from, int to, int eventFrom, int eventTo) throws BadReply;

        void error(String data) throws BadReply;

        /** Receives a line that is neither a field nor a comment. Such a line may have swallowed an event. */
        void garbage(String line) throws BadReply;
    }

    /** A sink that needs each event's name, and its data as it was sent. It gets no calls of {@link #data}. */
    interface NamedSink extends Sink {
        /** The name is in {@code event}, and its range is empty if there is none. The other positions are as for {@link #data}. */
        void named(
                ByteBuffer event,
                int nameFrom,
                int nameTo,
                ByteBuffer data,
                int from,
                int to,
                int eventFrom,
                int eventTo)
                throws BadReply;
    }

    private final Sink sink;
    private final Bytes partial;
    private final Bytes joined;
    private boolean hasPartial;
    private boolean atLineStart = true;
    private boolean afterCarriageReturn;

    SseFramer(Sink sink, ReplyMemoryBudget budget) {
        this.partial = new Bytes(budget);
        this.joined = new Bytes(budget);
        this.sink = sink;
    }

    long copiedBytes() {
        return partial.copiedBytes() + joined.copiedBytes();
    }

    void reset() {
        partial.release();
        hasPartial = false;
        joined.release();
        atLineStart = true;
        afterCarriageReturn = false;
    }

    void read(ByteBuffer bytes, int from, int to) throws BadReply {
        int at = from;
        while (at < to) {
            int end = !hasPartial ? sink.matchTemplate(bytes, at, to) : -1;
            at = end >= 0 ? end : readEvent(bytes, at, to);
        }
    }

    /** Delivers a last event that lacks its blank line. */
    void end() throws BadReply {
        if (hasPartial) {
            dispatchPartial();
        }
    }

    private int readEvent(ByteBuffer bytes, int from, int to) throws BadReply {
        int end = findEnd(bytes, from, to);
        if (end >= 0 && !hasPartial) {
            dispatch(bytes, from, end);
            return end;
        }
        if (partial.length() > MAX_EVENT_BYTES) {
            throw BadReply.malformed("an event is longer than 16 MiB; the reply may not be an event stream");
        }
        partial.append(bytes, from, end >= 0 ? end : to);
        hasPartial = true;
        if (end < 0) {
            return to;
        }
        dispatchPartial();
        return end;
    }

    private void dispatchPartial() throws BadReply {
        ByteBuffer event = partial.buffer();
        int length = partial.length();
        partial.clear();
        hasPartial = false;
        if (sink.matchTemplate(event, 0, length) < 0) {
            dispatch(event, 0, length);
        }
    }

    /**
     * Returns where the event ends, or -1. Lines end in LF, CR or both. If a read splits the last CRLF, its LF makes an
     * empty event, which is harmless.
     */
    private int findEnd(ByteBuffer bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (!atLineStart) {
                at = lineEnd(bytes, at, to - 1);
            }
            byte next = bytes.get(at);
            boolean secondOfPair = next == '\n' && afterCarriageReturn;
            afterCarriageReturn = next == '\r';
            if (next != '\n' && next != '\r') {
                atLineStart = false;
            } else if (atLineStart && !secondOfPair) {
                afterCarriageReturn = false;
                return next == '\r' && at + 1 < to && bytes.get(at + 1) == '\n' ? at + 2 : at + 1;
            } else {
                atLineStart = true;
            }
        }
        return -1;
    }

    private void dispatch(ByteBuffer bytes, int from, int to) throws BadReply {
        int dataFrom = 0;
        int dataTo = 0;
        int dataLines = 0;
        int nameFrom = 0;
        int nameTo = 0;
        boolean isError = false;
        boolean isWellFormed = true;
        int line = startsWith(bytes, from, to, BYTE_ORDER_MARK) ? from + BYTE_ORDER_MARK.length : from;
        while (line < to) {
            int end = lineEnd(bytes, line, to);
            if (startsWith(bytes, line, end, DATA)) {
                if (dataLines == 1) {
                    joined.clear();
                    joined.append(bytes, dataFrom, dataTo);
                }
                dataFrom = line + DATA.length;
                dataTo = end;
                if (++dataLines > 1) {
                    joined.append((byte) '\n');
                    joined.append(bytes, dataFrom, dataTo);
                }
            } else if (startsWith(bytes, line, end, EVENT)) {
                int name = skipBlanks(bytes, line + EVENT.length, end);
                if (startsWith(bytes, name, end, PING_NAME)) {
                    return;
                }
                isError = startsWith(bytes, name, end, ERROR_NAME);
                nameFrom = name;
                nameTo = trimEnd(bytes, name, end);
            } else if (startsWith(bytes, line, end, ERROR)) {
                // This is how llama.cpp reported a failure until late 2025.
                sink.error(Bytes.text(bytes, line + ERROR.length, end));
            } else if (line < end && isGarbage(bytes, line, end)) {
                isWellFormed = false;
                sink.garbage(Bytes.text(bytes, line, end));
            }
            line = end + 1;
        }
        if (isError) {
            sink.error(dataLines > 1 ? joined.text() : Bytes.text(bytes, dataFrom, dataTo));
        } else if (sink instanceof NamedSink named) {
            if (dataLines > 1) {
                named.named(bytes, nameFrom, nameTo, joined.buffer(), 0, joined.length(), -1, -1);
            } else if (dataLines == 1 || nameFrom < nameTo) {
                named.named(bytes, nameFrom, nameTo, bytes, dataFrom, dataTo, isWellFormed ? from : -1, to);
            }
        } else if (dataLines > 1) {
            deliver(joined.buffer(), 0, joined.length(), -1, -1);
        } else {
            deliver(bytes, dataFrom, dataTo, isWellFormed ? from : -1, to);
        }
    }

    /**
     * Unknown fields are allowed, so a line is garbage only if its field name is not one word, or has run into a
     * following {@code data:}.
     */
    private static boolean isGarbage(ByteBuffer bytes, int from, int to) {
        int at = from;
        while (at < to && isNameByte(bytes.get(at))) {
            at++;
        }
        if (at < to && bytes.get(at) == ':') {
            return at - from >= DATA.length && startsWith(bytes, at + 1 - DATA.length, to, DATA);
        }
        return skipBlanks(bytes, at, to) < to;
    }

    private static boolean isNameByte(byte value) {
        return value > 0 && (Character.isLetterOrDigit(value) || value == '-' || value == '_' || value == '.');
    }

    private void deliver(ByteBuffer bytes, int from, int to, int eventFrom, int eventTo) throws BadReply {
        int start = skipBlanks(bytes, from, to);
        if (start < to) {
            sink.data(bytes, start, trimEnd(bytes, start, to), eventFrom, eventTo);
        }
    }

    static int lineEnd(ByteBuffer bytes, int from, int to) {
        for (int at = from; at < to; at += Long.BYTES) {
            long breaks = EightBytes.lineBreaks(EightBytes.at(bytes, at));
            if (breaks != 0) {
                return Math.min(to, at + EightBytes.before(breaks));
            }
        }
        return to;
    }

    static int skipBlanks(ByteBuffer bytes, int from, int to) {
        int at = from;
        while (at < to && Bytes.isBlank(bytes.get(at))) {
            at++;
        }
        return at;
    }

    static int trimEnd(ByteBuffer bytes, int from, int to) {
        int end = to;
        while (end > from && Bytes.isBlank(bytes.get(end - 1))) {
            end--;
        }
        return end;
    }

    static boolean startsWith(ByteBuffer bytes, int from, int to, byte[] start) {
        for (int i = 0; i < start.length; i++) {
            if (from + i >= to || bytes.get(from + i) != start[i]) {
                return false;
            }
        }
        return true;
    }
}
