package dev.streamgauge.internal.reading;

/** Finds the end of one strictly valid JSON value in an array, or gives -1. What is only doubtful is left to Jackson. */
final class JsonScan {
    private static final int MAX_NUMBER_LENGTH = 40;

    private JsonScan() {}

    /** The position of the closing quote. */
    static int endOfString(byte[] bytes, int from, int to, boolean allowsCodeEscapes) {
        int at = from;
        while (at < to) {
            byte next = bytes[at];
            if (next == '"') {
                return at;
            }
            int length = next >= ' ' && next != '\\' ? 1 : specialLength(bytes, at, to);
            if (length == 0 || (length == 6 && !allowsCodeEscapes)) {
                return -1;
            }
            at += length;
        }
        return -1;
    }

    /** The length of an escape or a multi-byte character; 0 if it is not one. */
    private static int specialLength(byte[] bytes, int at, int to) {
        // A closing quote, a brace and a blank line follow any valid one, so this rejects nothing that could match.
        if (to - at < 6) {
            return 0;
        }
        int first = bytes[at] & 0xff;
        int second = bytes[at + 1] & 0xff;
        if (first == '\\') {
            return second == 'u' ? unicodeEscapeLength(bytes, at) : "\"\\/bfnrt".indexOf(second) >= 0 ? 2 : 0;
        }
        // RFC 3629's table, which rules out overlong forms and surrogates.
        int length = first < 0xc2 || first > 0xf4 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
        int lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
        int highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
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

    /** Numbers with commas between them. */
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
        int at = endOfWhole(bytes, from < to && bytes[from] == '-' ? from + 1 : from, to);
        if (at >= 0 && at < to && bytes[at] == '.') {
            at = endOfDigits(bytes, at + 1, to);
        }
        if (at >= 0 && at + 1 < to && (bytes[at] | 0x20) == 'e') {
            at = endOfDigits(bytes, bytes[at + 1] == '-' || bytes[at + 1] == '+' ? at + 2 : at + 1, to);
        }
        return at - from > MAX_NUMBER_LENGTH ? -1 : at;
    }

    /** Digits with no sign, and no zero in front of another. */
    static int endOfWhole(byte[] bytes, int from, int to) {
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
