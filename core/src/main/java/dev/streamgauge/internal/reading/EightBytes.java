package dev.streamgauge.internal.reading;

/**
 * Searches eight bytes at a time, which are read as one big-endian {@code long}. A search returns a mask that has the
 * top bit set in each byte that matches. The C1 compiler does not inline a read from a buffer, so one read for eight
 * bytes is several times faster than one read for each byte.
 */
final class EightBytes {
    private static final long ONES = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7f * ONES;

    private EightBytes() {}

    static long equalTo(long word, char ascii) {
        long difference = word ^ (ascii * ONES);
        return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
    }

    /** Returns how many bytes come before the first match in the mask, or 8 if there is no match. */
    static int before(long mask) {
        // The first match is smeared to the right and then counted, because C1 has no instruction for leading zeros.
        long spread = mask | mask >>> 8;
        spread |= spread >>> 16;
        spread |= spread >>> 32;
        return Long.BYTES - (int) (((spread >>> 7) * ONES) >>> 56);
    }
}
