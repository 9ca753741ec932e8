package dev.streamgauge.internal.supply;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.Optional;

/**
 * Holds encoded JSON that is cut in two around a placeholder. A prompt or a history is later sent between the two
 * halves, so the JSON around it is never encoded again.
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes go to the socket as they are, and nothing compares two of these.
record BodyTemplate(byte[] before, byte[] after) {
    /** The string that marks where the JSON is to be cut. */
    static final String PLACEHOLDER = "streamgauge-gap-7c1f5e0b9a3d4268";

    /** Cuts the JSON at the placeholder, if it has one. The placeholder's quotes are cut out with it. */
    static Optional<BodyTemplate> in(byte[] json) {
        int at = new String(json, ISO_8859_1).indexOf('"' + PLACEHOLDER + '"');
        return at < 0
                ? Optional.empty()
                : Optional.of(new BodyTemplate(
                        Arrays.copyOf(json, at), Arrays.copyOfRange(json, at + PLACEHOLDER.length() + 2, json.length)));
    }

    int length() {
        return before.length + after.length;
    }
}
