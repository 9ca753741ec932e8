package dev.streamgauge.internal.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.nio.ByteBuffer;

/**
 * Collects the text of a custom API's reply that comes as plain text, and not in JSON strings.
 *
 * <p>The SSE standard drops one space after {@code data:}. Spring writes no such space, so there a space belongs to the text. A reply
 * is taken to be of that kind if any of its data lines lacks the space, which is known for certain only at its end.
 */
final class PlainText {
    /** This byte is in no valid UTF-8, so it can stand for a space that may have to be dropped. */
    private static final byte LEADING_SPACE = (byte) 0xff;

    private final Bytes text;
    private boolean isKept;
    private boolean keepsLeadingSpaces;

    PlainText(ReplyMemoryBudget budget) {
        this.text = new Bytes(budget);
    }

    void start(boolean keepsText) {
        text.clear();
        isKept = keepsText;
        keepsLeadingSpaces = false;
    }

    void add(ByteBuffer bytes, int from, int to) throws BadReply {
        if (isKept) {
            text.append(bytes, from, to);
        }
    }

    /** Adds what follows {@code data:} on one line of an event, and returns whether that holds any text. */
    boolean addDataLine(ByteBuffer bytes, int from, int to) throws BadReply {
        if (from == to) {
            return false;
        }
        if (bytes.get(from) != ' ') {
            keepsLeadingSpaces = true;
            add(bytes, from, to);
        } else if (isKept) {
            text.append(LEADING_SPACE);
            text.append(bytes, from + 1, to);
        }
        return keepsLeadingSpaces || to - from > 1;
    }

    void addLineBreak() throws BadReply {
        if (isKept) {
            text.append((byte) '\n');
        }
    }

    /** Returns the text as the contents of a JSON string, and frees it. {@code isFromEvents} says whether it was added as data lines. */
    byte[] takeEscaped(boolean isFromEvents) {
        byte[] bytes = text.array();
        int length = 0;
        for (int i = 0; i < text.length(); i++) {
            if (bytes[i] != LEADING_SPACE || !isFromEvents) {
                bytes[length++] = bytes[i];
            } else if (keepsLeadingSpaces) {
                bytes[length++] = ' ';
            }
        }
        String decoded = new String(bytes, 0, length, UTF_8);
        text.release();
        return JsonStringEncoder.getInstance().quoteAsUTF8(decoded);
    }

    void release() {
        text.release();
    }
}
