package dev.streamgauge.internal.reading;

import java.nio.ByteBuffer;

/** Holds a run of bytes that replies are expected to repeat, and compares it with a reply where that lies in its buffer. */
final class Literal {
    /** From this length on, the JDK's vectorized comparison is worth the cost of calling it. */
    private static final int MIN_VECTORIZED_LENGTH = 72;

    private final ByteBuffer expected;
    private final int length;
    private final long[] words;

    /** The array must not change afterwards. */
    Literal(byte[] bytes, int from, int to) {
        this.length = to - from;
        this.expected = ByteBuffer.wrap(bytes, from, length).slice();
        this.words = new long[length < MIN_VECTORIZED_LENGTH ? (length + 7) / Long.BYTES : 0];
        for (int i = 0; i < words.length; i++) {
            words[i] = EightBytes.at(expected, Math.max(0, Math.min(Long.BYTES * i, length - Long.BYTES)));
        }
    }

    /** Returns where these bytes end if the buffer has them at {@code at}, or else -1. It may move the buffer's position. */
    int endIn(ByteBuffer bytes, int at, int to) {
        int end = at + length;
        if (end > to) {
            return -1;
        }
        if (length >= MIN_VECTORIZED_LENGTH) {
            int first = bytes.position(at).mismatch(expected);
            return first < 0 || first == length ? end : -1;
        }
        if (length >= Long.BYTES) {
            return EightBytes.areEqual(bytes, at, end, words) ? end : -1;
        }
        return length == 0 || (EightBytes.at(bytes, at) ^ words[0]) << (Long.SIZE - Byte.SIZE * length) == 0 ? end : -1;
    }
}
