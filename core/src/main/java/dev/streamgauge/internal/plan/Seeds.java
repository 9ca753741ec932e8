package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Digests;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.simple.RandomSource;

/** Derives seeds from one another, and makes the one kind of random generator that is used, which gives the same numbers on every JDK. */
public final class Seeds {
    private Seeds() {}

    public static UniformRandomProvider generator(long seed) {
        return RandomSource.XO_SHI_RO_256_PP.create(seed);
    }

    /** A seed that changes wholly when either of its arguments does. */
    public static long derive(long seed, String purpose) {
        return Long.parseUnsignedLong(Digests.of(seed + "/" + purpose), 16);
    }
}
