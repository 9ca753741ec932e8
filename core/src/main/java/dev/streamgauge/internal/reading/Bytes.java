package dev.streamgauge.internal.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.IntStream;

/**
 * A growable, reusable byte array in which the readers collect parts of a reply. A large array counts against the run's
 * {@link ReplyMemoryBudget}.
 */
final class Bytes {
    private static final byte[] NONE = new byte[0];
    private static final int MAX_RETAINED_CAPACITY = 8192;

    private static final int[] HEX_DIGITS = IntStream.range(0, 256)
            .map(c -> HexFormat.isHexDigit(c) ? HexFormat.fromHexDigit(c) : -1)
            .toArray();

    private final ReplyMemoryBudget budget;
    private byte[] array = NONE;
    private ByteBuffer buffer = ByteBuffer.wrap(NONE);
    private int length;
    private long copiedBytes;

    Bytes(ReplyMemoryBudget budget) {
        this.budget = budget;
    }

    int length() {
        return length;
    }

    byte[] array() {
        return array;
    }

    /** Returns a buffer whose position and limit span the contents. */
    ByteBuffer buffer() {
        return buffer.limit(length).position(0);
    }

    void append(byte value) throws BadReply {
        reserve(1);
        array[length++] = value;
    }

    void append(ByteBuffer source, int from, int to) throws BadReply {
        reserve(to - from);
        source.get(from, array, length, to - from);
        length += to - from;
        copiedBytes += to - from;
    }

    /** Returns how many bytes have ever been copied here. */
    long copiedBytes() {
        return copiedBytes;
    }

    void truncate(int shorter) {
        length = shorter;
    }

    void clear() {
        length = 0;
    }

    /** Clears the contents and drops a large array, because thousands of connections must not each keep one. */
    void release() {
        length = 0;
        if (array.length > MAX_RETAINED_CAPACITY) {
            budget.release(budgetedBytes(array.length));
            array = NONE;
            buffer = ByteBuffer.wrap(NONE);
        }
    }

    private static int budgetedBytes(int capacity) {
        return capacity > MAX_RETAINED_CAPACITY ? capacity : 0;
    }

    private void reserve(int more) throws BadReply {
        if (length + more > array.length) {
            int capacity = Math.max(length + more, Math.max(256, array.length * 2));
            if (capacity > MAX_RETAINED_CAPACITY) {
                budget.acquire(capacity - budgetedBytes(array.length));
            }
            array = Arrays.copyOf(array, capacity);
            buffer = ByteBuffer.wrap(array);
        }
    }

    String text() {
        return text(buffer(), 0, length);
    }

    static String text(ByteBuffer source, int from, int to) {
        byte[] copy = new byte[Math.min(to - from, MAX_RETAINED_CAPACITY)];
        source.get(from, copy);
        return new String(copy, UTF_8);
    }

    /** Returns the value of a hex digit, or -1 if the byte is not a hex digit. */
    static int hexDigit(byte value) {
        return HEX_DIGITS[value & 0xff];
    }

    static boolean isBlank(byte value) {
        return value == ' ' || value == '\n' || value == '\r' || value == '\t';
    }
}
