package dev.streamgauge.internal.reading;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads and searches eight bytes at a time, as one {@code long} whose lowest byte is the first. Under the C1 compiler, reading
 * eight bytes of a socket's buffer in this way costs less than reading one with {@link ByteBuffer#get(int)}.
 *
 * <p>A search returns a mask whose lowest set bit is the top bit of the first byte that matches. Its higher bits mean nothing.
 */
final class EightBytes {
    private static final VarHandle WORDS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;

    private EightBytes() {}

    /** Returns the bytes from this position on, with zeros in place of any that lie past the buffer's limit. */
    static long at(ByteBuffer bytes, int at) {
        return at + Long.BYTES <= bytes.limit() ? (long) WORDS.get(bytes, at) : lastOf(bytes, at);
    }

    private static long lastOf(ByteBuffer bytes, int from) {
        long word = 0;
        for (int at = bytes.limit() - 1; at >= from; at--) {
            word = (word << 8) | (bytes.get(at) & 0xff);
        }
        return word;
    }

    /** Returns whether the range, of eight bytes or more, holds these words. The last word ends with the range, so it may overlap the one before it. */
    static boolean areEqual(ByteBuffer bytes, int from, int to, long[] words) {
        int last = words.length - 1;
        for (int i = 0; i < last; i++) {
            if ((long) WORDS.get(bytes, from + Long.BYTES * i) != words[i]) {
                return false;
            }
        }
        return (long) WORDS.get(bytes, to - Long.BYTES) == words[last];
    }

    static long lineBreaks(long word) {
        long lineFeeds = word ^ ('\n' * ONES);
        long returns = word ^ ('\r' * ONES);
        return (((lineFeeds - ONES) & ~lineFeeds) | ((returns - ONES) & ~returns)) & TOP_BITS;
    }

    /** Finds a quote, a backslash, a control character or a byte that is not ASCII. */
    static long specialInString(long word) {
        return (((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES) | (word - ' ' * ONES) | word)
                & TOP_BITS;
    }

    static long nonDigits(long word) {
        return ((word - '0' * ONES) | (word + (0x7f - '9') * ONES) | word) & TOP_BITS;
    }

    /** Returns how many bytes come before the first match in the mask, or 8 if there is no match. */
    static int before(long mask) {
        // The bytes below the match are summed by a multiplication, because C1 has no instruction for trailing zeros.
        return (int) (((((~mask & (mask - 1)) >>> 7) & ONES) * ONES) >>> 56);
    }
}
