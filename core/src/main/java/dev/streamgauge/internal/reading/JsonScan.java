package dev.streamgauge.internal.reading;

/**
 * Finds the end of one JSON string or number in a byte array, for {@link EventTemplate}. Each method returns -1 unless
 * the value is strictly valid, which leaves doubtful values to Jackson.
 */
final class JsonScan {
    private static final int MAX_NUMBER_LENGTH = 40;

    private JsonScan() {}

    /** Returns the position of the closing quote. */
    static int endOfString(byte[] bytes, int from, int to, boolean allowsUnicodeEscapes) {
        int at = from;
        while (at < to) {
            byte next = bytes[at];
            if (next == '"') {
                return at;
            }
            int length = next >= ' ' && next != '\\' ? 1 : specialLength(bytes, at, to);
            if (length == 0 || (length == 6 && !allowsUnicodeEscapes)) {
                return -1;
            }
            at += length;
        }
        return -1;
    }

    /** Returns the length of the escape or multi-byte character at {@code at}, or 0 if there is no valid one. */
    private static int specialLength(byte[] bytes, int at, int to) {
        // In a valid event, a closing quote, a brace and a blank line follow, so this rejects nothing that could match.
        if (to - at < 6) {
            return 0;
        }
        int first = bytes[at] & 0xff;
        int second = bytes[at + 1] & 0xff;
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
            valid &= (bytes[at + i] & 0xc0) == 0x80;
        }
        return valid ? length : 0;
    }

    private static int unicodeEscapeLength(byte[] bytes, int at) {
        for (int i = 2; i < 6; i++) {
            if (Bytes.hexDigit(bytes[at + i]) < 0) {
                return 0;
            }
        }
        return 6;
    }

    /** Returns the end of a sequence of numbers that are separated by commas. */
    static int endOfNumbers(byte[] bytes, int from, int to) {
        int end = endOfNumber(bytes, from, to);
        while (end >= 0 && end + 1 < to && bytes[end] == ',') {
            int further = endOfNumber(bytes, bytes[end + 1] == ' ' ? end + 2 : end + 1, to);
            if (further < 0) {
                break;
            }
            end = further;
        }
        return end;
    }

    static int endOfNumber(byte[] bytes, int from, int to) {
        int at = endOfUnsignedInteger(bytes, from < to && bytes[from] == '-' ? from + 1 : from, to);
        if (at >= 0 && at < to && bytes[at] == '.') {
            at = endOfDigits(bytes, at + 1, to);
        }
        if (at >= 0 && at + 1 < to && (bytes[at] | 0x20) == 'e') {
            at = endOfDigits(bytes, bytes[at + 1] == '-' || bytes[at + 1] == '+' ? at + 2 : at + 1, to);
        }
        return at - from > MAX_NUMBER_LENGTH ? -1 : at;
    }

    /** Returns the end of an integer that has no sign and no leading zero. */
    static int endOfUnsignedInteger(byte[] bytes, int from, int to) {
        return from < to && bytes[from] == '0' ? from + 1 : endOfDigits(bytes, from, to);
    }

    private static int endOfDigits(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at > from ? at : -1;
    }
}
