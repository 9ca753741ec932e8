package dev.streamgauge.internal.reading;

import io.netty.handler.codec.http.HttpResponse;
import java.nio.ByteBuffer;

/**
 * Splits an HTTP/1.1 reply into its head and the pieces of its body for {@link ReplyReader}, without copying the body.
 * Netty's codec would allocate objects for each chunk, and a chunk is usually one event.
 */
final class HttpFramer {
    interface Sink {
        void head(HttpResponse head) throws BadReply;

        void body(ByteBuffer bytes, int from, int to) throws BadReply;
    }

    private enum State {
        HEAD,
        CHUNK_SIZE,
        CHUNK_EXTENSION,
        CHUNK_DATA,
        CHUNK_END,
        TRAILERS,
        SIZED_BODY,
        BODY_UNTIL_CLOSE,
        ENDED
    }

    private static final int CRLF = '\n' << 8 | '\r';

    private final HeadDecoder decoder;
    private final Sink sink;
    // The head is outside the run's memory budget, because it has a small limit of its own.
    private final Bytes head = new Bytes(new ReplyMemoryBudget(Long.MAX_VALUE));
    private State state = State.HEAD;
    private long remaining;
    private boolean lineIsEmpty = true;
    private boolean reusable;

    HttpFramer(HeadDecoder decoder, Sink sink) {
        this.decoder = decoder;
        this.sink = sink;
    }

    long copiedBytes() {
        return head.copiedBytes();
    }

    void reset() {
        head.release();
        state = State.HEAD;
        remaining = 0;
        lineIsEmpty = true;
    }

    boolean hasEnded() {
        return state == State.ENDED;
    }

    /** Returns whether this body ends when the connection closes, so that a close does not mean truncation. */
    boolean endsAtClose() {
        return state == State.BODY_UNTIL_CLOSE;
    }

    /** Returns whether the piece of the body that the sink is being given, which has this length, is the last of its chunk. */
    boolean endsChunk(int length) {
        return state != State.CHUNK_DATA || remaining == length;
    }

    boolean isReusable() {
        return state == State.ENDED && reusable;
    }

    void read(ByteBuffer bytes, int from, int to) throws BadReply {
        int at = from;
        while (at < to) {
            if (state == State.CHUNK_DATA || state == State.SIZED_BODY || state == State.BODY_UNTIL_CLOSE) {
                int end = at + (int) Math.min(remaining, to - at);
                sink.body(bytes, at, end);
                remaining -= end - at;
                at = end;
                if (remaining == 0) {
                    state = state == State.CHUNK_DATA ? State.CHUNK_END : State.ENDED;
                }
            } else if (state == State.CHUNK_SIZE) {
                at = readChunkSize(bytes, at, to);
            } else if (state == State.CHUNK_END) {
                at = readChunkEnd(bytes, at, to);
            } else {
                at = readBetweenBodies(bytes, at, to);
            }
        }
    }

    private int readChunkSize(ByteBuffer bytes, int from, int to) throws BadReply {
        int length = lineIsEmpty ? takeChunkSize(EightBytes.at(bytes, from), to - from) : 0;
        return length > 0 ? from + length : readChunkSizeByByte(bytes, from, to);
    }

    private int readChunkSizeByByte(ByteBuffer bytes, int from, int to) throws BadReply {
        for (int at = from; at < to; at++) {
            byte next = bytes.get(at);
            int digit = Bytes.hexDigit(next);
            if (digit >= 0 && remaining < 1L << 40) {
                remaining = remaining * 16 + digit;
                lineIsEmpty = false;
            } else if (lineIsEmpty || (next != ';' && !Bytes.isBlank(next))) {
                throw BadReply.malformed("the reply's chunked encoding is broken at: "
                        + Bytes.text(bytes, from, Math.min(to, from + 40)));
            } else if (next == '\n') {
                startChunk();
                return at + 1;
            } else if (next != '\r') {
                state = State.CHUNK_EXTENSION;
                return at + 1;
            }
        }
        return to;
    }

    private void startChunk() {
        lineIsEmpty = true;
        state = remaining == 0 ? State.TRAILERS : State.CHUNK_DATA;
    }

    private int readChunkEnd(ByteBuffer bytes, int from, int to) throws BadReply {
        long word = EightBytes.at(bytes, from);
        if (to - from < 2 || (word & 0xffff) != CRLF) {
            return readChunkEndByByte(bytes, from, to);
        }
        state = State.CHUNK_SIZE;
        return from + 2 + takeChunkSize(word >>> 16, to - from - 2);
    }

    /** Reads the usual size line of a chunk, which is up to four hex digits and CRLF. Returns its length, or 0 if the bytes are anything else. */
    private int takeChunkSize(long word, int available) {
        int size = 0;
        long rest = word;
        for (int digits = 1; digits <= 4 && digits + 2 <= available; digits++) {
            int digit = Bytes.hexDigit((byte) rest);
            if (digit < 0) {
                return 0;
            }
            size = size * 16 + digit;
            rest >>>= Byte.SIZE;
            if ((rest & 0xffff) == CRLF) {
                remaining = size;
                startChunk();
                return digits + 2;
            }
        }
        return 0;
    }

    private int readChunkEndByByte(ByteBuffer bytes, int from, int to) throws BadReply {
        for (int at = from; at < to; at++) {
            byte next = bytes.get(at);
            if (next == '\n') {
                state = State.CHUNK_SIZE;
                return at + 1;
            } else if (next != '\r') {
                throw BadReply.malformed("a chunk of the reply is longer than its stated size");
            }
        }
        return to;
    }

    private int readBetweenBodies(ByteBuffer bytes, int from, int to) throws BadReply {
        if (state == State.HEAD) {
            return readHead(bytes, from, to);
        }
        if (state == State.ENDED) {
            // These bytes follow the reply and answer no request, so the next reply could not be told apart from them.
            reusable = false;
            return to;
        }
        byte next = bytes.get(from);
        if (state == State.CHUNK_EXTENSION) {
            if (next == '\n') {
                startChunk();
            }
        } else if (endsBlankLine(next)) {
            state = State.ENDED;
        }
        return from + 1;
    }

    private int readHead(ByteBuffer bytes, int from, int to) throws BadReply {
        HeadDecoder.Head known = head.length() == 0 ? decoder.last() : null;
        int end = known == null ? -1 : known.bytes().endIn(bytes, from, to);
        if (known != null && end >= 0) {
            startBody(known);
            return end;
        }
        if (head.length() == 0 && bytes.get(from) != 'H') {
            if (Bytes.isBlank(bytes.get(from))) {
                return from + 1;
            }
            throw BadReply.malformed("the reply is not HTTP (should the URL start with https?): "
                    + Bytes.text(bytes, from, Math.min(to, from + 40)));
        }
        int at = from;
        boolean whole = false;
        while (at < to && !whole) {
            whole = endsBlankLine(bytes.get(at++));
        }
        head.append(bytes, from, at);
        if (whole) {
            startBody(decoder.parse(head));
        } else if (head.length() > HeadDecoder.MAX_BYTES) {
            throw BadReply.malformed("the reply's headers are longer than 64 KiB");
        }
        return at;
    }

    private boolean endsBlankLine(byte next) {
        boolean blankLine = next == '\n' && lineIsEmpty;
        lineIsEmpty = next == '\n' || (next == '\r' && lineIsEmpty);
        return blankLine;
    }

    private void startBody(HeadDecoder.Head parsed) throws BadReply {
        head.clear();
        int status = parsed.response().status().code();
        if (status / 100 == 1) {
            return;
        }
        reusable = parsed.keepsAlive();
        if (status == 204 || status == 304) {
            state = State.ENDED;
        } else if (parsed.isChunked()) {
            state = State.CHUNK_SIZE;
        } else {
            long length = parsed.contentLength();
            if (length < 0) {
                state = State.BODY_UNTIL_CLOSE;
                remaining = Long.MAX_VALUE;
            } else {
                state = length == 0 ? State.ENDED : State.SIZED_BODY;
                remaining = length;
            }
        }
        sink.head(parsed.response());
    }
}
