package dev.streamgauge.workload.internal;

import dev.streamgauge.internal.Folders;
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
        return Long.parseUnsignedLong(Folders.digest(seed + "/" + purpose), 16);
    }
}
