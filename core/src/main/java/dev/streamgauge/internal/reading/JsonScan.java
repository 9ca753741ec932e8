package dev.streamgauge.internal.reading;

import java.nio.ByteBuffer;

/**
 * Finds the end of one JSON string or number in a buffer, for {@link EventTemplate}. Each method returns -1 unless
 * the value is strictly valid, which leaves doubtful values to Jackson.
 */
final class JsonScan {
    private static final int MAX_NUMBER_LENGTH = 40;

    private JsonScan() {}

    /** Returns the position of the closing quote. */
    static int endOfString(ByteBuffer bytes, int from, int to, boolean allowsUnicodeEscapes) {
        int at = from;
        while (at < to) {
            long word = EightBytes.at(bytes, at);
            long special = EightBytes.specialInString(word);
            if (special == 0) {
                at += Long.BYTES;
                continue;
            }
            int plain = EightBytes.before(special);
            at += plain;
            if ((byte) (word >>> (Byte.SIZE * plain)) == '"') {
                return at < to ? at : -1;
            }
            int length = specialLength(bytes, at, to);
            if (length == 0 || (length == 6 && !allowsUnicodeEscapes)) {
                return -1;
            }
            at += length;
        }
        return -1;
    }

    /** Returns the length of the escape or multi-byte character at {@code at}, or 0 if there is no valid one. */
    private static int specialLength(ByteBuffer bytes, int at, int to) {
        // In a valid event, a closing quote, a brace and a blank line follow, so this rejects nothing that could match.
        if (to - at < 6) {
            return 0;
        }
        int first = bytes.get(at) & 0xff;
        int second = bytes.get(at + 1) & 0xff;
        if (first == '\\' && second == 'u') {
            return unicodeEscapeLength(bytes, at);
        }
        if (first == '\\') {
            return "\"\\/bfnrt".indexOf(second) >= 0 ? 2 : 0;
        }
        // These ranges are from the table in RFC 3629, which rules out overlong forms and surrogates.
        if (first < 0xc2 || first > 0xf4) {
            return 0;
        }
        int length = 2;
        int lowest = 0x80;
        int highest = 0xbf;
        if (first >= 0xf0) {
            length = 4;
            lowest = first == 0xf0 ? 0x90 : 0x80;
            highest = first == 0xf4 ? 0x8f : 0xbf;
        } else if (first >= 0xe0) {
            length = 3;
            lowest = first == 0xe0 ? 0xa0 : 0x80;
            highest = first == 0xed ? 0x9f : 0xbf;
        }
        boolean valid = second >= lowest && second <= highest;
        for (int i = 2; i < length; i++) {
            valid &= (bytes.get(at + i) & 0xc0) == 0x80;
        }
        return valid ? length : 0;
    }

    private static int unicodeEscapeLength(ByteBuffer bytes, int at) {
        for (int i = 2; i < 6; i++) {
            if (Bytes.hexDigit(bytes.get(at + i)) < 0) {
                return 0;
            }
        }
        return 6;
    }

    /** Returns the end of a sequence of numbers that are separated by commas. */
    static int endOfNumbers(ByteBuffer bytes, int from, int to) {
        int end = endOfNumber(bytes, from, to);
        while (end >= 0 && end + 1 < to && bytes.get(end) == ',') {
            int further = endOfNumber(bytes, bytes.get(end + 1) == ' ' ? end + 2 : end + 1, to);
            if (further < 0) {
                break;
            }
            end = further;
        }
        return end;
    }

    static int endOfNumber(ByteBuffer bytes, int from, int to) {
        // Most numbers are short counters, which one read shows whole.
        long word = EightBytes.at(bytes, from);
        int digits = EightBytes.before(EightBytes.nonDigits(word));
        int next = (int) (word >>> (Byte.SIZE * digits)) & 0xff;
        boolean isCounter = digits > 0 && digits < Long.BYTES && (byte) word != '0' && (next == ',' || next == '}');
        return isCounter && from + digits <= to ? from + digits : endOfAnyNumber(bytes, from, to);
    }

    private static int endOfAnyNumber(ByteBuffer bytes, int from, int to) {
        int at = endOfUnsignedInteger(bytes, from < to && bytes.get(from) == '-' ? from + 1 : from, to);
        if (at >= 0 && at < to && bytes.get(at) == '.') {
            at = endOfDigits(bytes, at + 1, to);
        }
        if (at >= 0 && at + 1 < to && (bytes.get(at) | 0x20) == 'e') {
            at = endOfDigits(bytes, bytes.get(at + 1) == '-' || bytes.get(at + 1) == '+' ? at + 2 : at + 1, to);
        }
        return at - from > MAX_NUMBER_LENGTH ? -1 : at;
    }

    /** Returns the end of an integer that has no sign and no leading zero. */
    private static int endOfUnsignedInteger(ByteBuffer bytes, int from, int to) {
        return from < to && bytes.get(from) == '0' ? from + 1 : endOfDigits(bytes, from, to);
    }

    private static int endOfDigits(ByteBuffer bytes, int from, int to) {
        int at = from;
        for (int digits = Long.BYTES; digits == Long.BYTES && at < to; at += digits) {
            digits = EightBytes.before(EightBytes.nonDigits(EightBytes.at(bytes, at)));
        }
        return at > from && at <= to ? at : -1;
    }
}
