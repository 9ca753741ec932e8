package dev.streamgauge.internal.dataset;

import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;

/**
 * Draws the symbols of random prompts so that each prompt starts differently and a prefix cache gets no hits. Each
 * sequence has its own first symbol until all symbols have been used, and after that its own first pair.
 */
final class UniqueStarts {
    private final UniformRandomProvider random;
    private final int[] firsts;
    private final int[] seconds;
    private long drawn;

    UniqueStarts(int symbols, UniformRandomProvider random) {
        this.random = random;
        this.firsts = ArraySampler.shuffle(random, IntStream.range(0, symbols).toArray());
        this.seconds = random.ints(symbols, 0, symbols).toArray();
    }

    int[] next(int length) {
        int symbols = firsts.length;
        int[] sequence = new int[length];
        for (int i = 0; i < length; i++) {
            sequence[i] = random.nextInt(symbols);
        }
        int slot = (int) (drawn % symbols);
        if (length > 0) {
            sequence[0] = firsts[slot];
        }
        if (length > 1) {
            sequence[1] = (int) ((seconds[slot] + drawn / symbols) % symbols);
        }
        drawn++;
        return sequence;
    }
}
