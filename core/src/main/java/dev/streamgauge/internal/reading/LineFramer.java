package dev.streamgauge.internal.reading;

import java.nio.ByteBuffer;

/**
 * Splits a reply's body into events for an API that sends one JSON object on each line, as Ollama does. Only a line
 * that straddles two reads or chunks is copied.
 */
final class LineFramer {
    private final SseFramer.Sink sink;
    private final Bytes partial;

    LineFramer(SseFramer.Sink sink, ReplyMemoryBudget budget) {
        this.sink = sink;
        this.partial = new Bytes(budget);
    }

    long copiedBytes() {
        return partial.copiedBytes();
    }

    void reset() {
        partial.release();
    }

    void read(ByteBuffer bytes, int from, int to) throws BadReply {
        int at = from;
        while (at < to) {
            int end = partial.length() == 0 ? sink.matchTemplate(bytes, at, to) : -1;
            at = end >= 0 ? end : readLine(bytes, at, to);
        }
    }

    private int readLine(ByteBuffer bytes, int from, int to) throws BadReply {
        int lineBreak = SseFramer.lineEnd(bytes, from, to);
        int end = Math.min(to, lineBreak + 1);
        if (lineBreak < to && partial.length() == 0) {
            deliver(bytes, from, end);
            return end;
        }
        if (partial.length() > SseFramer.MAX_EVENT_BYTES) {
            throw BadReply.malformed("a line of the reply is longer than 16 MiB");
        }
        partial.append(bytes, from, end);
        if (lineBreak < to) {
            end();
        }
        return end;
    }

    /** Delivers the buffered line. At the end of a reply, that is a last line which lacks its line break. */
    void end() throws BadReply {
        ByteBuffer line = partial.buffer();
        int length = partial.length();
        partial.clear();
        deliver(line, 0, length);
    }

    private void deliver(ByteBuffer bytes, int from, int to) throws BadReply {
        int start = SseFramer.skipBlanks(bytes, from, to);
        if (start < to) {
            sink.data(bytes, start, SseFramer.trimEnd(bytes, start, to), from, to);
        }
    }
}
