package dev.streamgauge.internal.supply;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.Optional;

/** JSON that is cut in two around a string, so that what goes there later is never encoded again. */
@SuppressWarnings("ArrayRecordComponent") // The bytes go to the socket as they are, and nothing compares two of these.
record BodyTemplate(byte[] before, byte[] after) {
    /** The string that stands for what is to come. */
    static final String MARK = "streamgauge-gap-7c1f5e0b9a3d4268";

    /** The mark's quotes are cut out with it. */
    static Optional<BodyTemplate> in(byte[] json) {
        int at = new String(json, ISO_8859_1).indexOf('"' + MARK + '"');
        return at < 0
                ? Optional.empty()
                : Optional.of(new BodyTemplate(
                        Arrays.copyOf(json, at), Arrays.copyOfRange(json, at + MARK.length() + 2, json.length)));
    }

    int length() {
        return before.length + after.length;
    }
}
