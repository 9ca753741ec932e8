package dev.streamgauge.internal;

import org.apache.commons.codec.digest.DigestUtils;

/** Makes the short digests that name points, environments and files. */
public final class Digests {
    private Digests() {}

    /** Returns the first sixteen hex digits of the text's SHA-256 hash. */
    public static String of(String text) {
        return DigestUtils.sha256Hex(text).substring(0, 16);
    }
}
