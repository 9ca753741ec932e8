package dev.streamgauge.internal.simulator;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/** The starts of recent requests, as a hash of each whole block and all before it. What was used longest ago goes first. */
final class PrefixCache {
    private static final int BLOCK_TOKENS = 16;
    private static final int DEFAULT_TOKENS = 4_000_000;

    private final Set<Long> blocks = new LinkedHashSet<>();
    private final int mostBlocks;

    /** {@code tokens} is 0 for the usual size. */
    PrefixCache(int tokens) {
        this.mostBlocks = (tokens == 0 ? DEFAULT_TOKENS : tokens) / BLOCK_TOKENS;
    }

    /** Remembers a prompt with its reply, and returns how many of its tokens were known. The last is always worked out afresh. */
    int admit(int[] prompt, int replyTokens, IntUnaryOperator reply) {
        long[] hashes = new long[(int) Math.min(mostBlocks, ((long) prompt.length + replyTokens) / BLOCK_TOKENS)];
        long hash = 0;
        for (int i = 0; i < hashes.length * BLOCK_TOKENS; i++) {
            hash = (hash + (i < prompt.length ? prompt[i] : reply.applyAsInt(i - prompt.length)) + 1)
                    * 0x9e3779b97f4a7c15L;
            hashes[i / BLOCK_TOKENS] = hash;
        }
        int known = 0;
        while (known < Math.min(hashes.length, (prompt.length - 1) / BLOCK_TOKENS) && blocks.contains(hashes[known])) {
            known++;
        }
        // From the end, as in vLLM, so that a request's start outlives the rest of it, which is useless without it.
        for (int block = hashes.length - 1; block >= 0; block--) {
            blocks.remove(hashes[block]);
            blocks.add(hashes[block]);
        }
        while (blocks.size() > mostBlocks) {
            blocks.remove(blocks.iterator().next());
        }
        return known * BLOCK_TOKENS;
    }
}
