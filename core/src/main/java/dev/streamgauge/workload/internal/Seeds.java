package dev.streamgauge.workload.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.simple.RandomSource;

/** Seeds and generators that give the same numbers on every JDK. */
public final class Seeds {
    private Seeds() {}

    public static UniformRandomProvider generator(long seed) {
        return RandomSource.XO_SHI_RO_256_PP.create(seed);
    }

    /** A seed that changes wholly when any of its parts does. */
    public static long derive(long seed, String purpose) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest((seed + "/" + purpose).getBytes(UTF_8));
            return ByteBuffer.wrap(digest).getLong();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
