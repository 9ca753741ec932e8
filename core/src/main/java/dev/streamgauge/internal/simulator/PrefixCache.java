package dev.streamgauge.internal.simulator;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * Simulates a server's prefix cache. It keeps a hash for each full block together with the blocks before it, and evicts
 * the least recently used block first.
 */
final class PrefixCache {
    private static final int BLOCK_TOKENS = 16;
    private static final int DEFAULT_TOKENS = 4_000_000;

    private final Set<Long> blocks = new LinkedHashSet<>();
    private final int maxBlocks;

    /** {@code tokens} is 0 for the default size. */
    PrefixCache(int tokens) {
        this.maxBlocks = (tokens == 0 ? DEFAULT_TOKENS : tokens) / BLOCK_TOKENS;
    }

    /**
     * Remembers a prompt with its reply, and returns how many of the prompt's tokens were cached. The prompt's last
     * token is always recomputed.
     */
    int admit(int[] prompt, int replyTokens, IntUnaryOperator reply) {
        long[] hashes = hashesOf(prompt, replyTokens, reply);
        int cachedBlocks = blocksHeldOf(hashes, prompt.length);
        // As in vLLM, blocks are refreshed from last to first. A request's start is then evicted after its later
        // blocks, which are useless without it.
        for (int block = hashes.length - 1; block >= 0; block--) {
            blocks.remove(hashes[block]);
            blocks.add(hashes[block]);
        }
        while (blocks.size() > maxBlocks) {
            blocks.remove(blocks.iterator().next());
        }
        return cachedBlocks * BLOCK_TOKENS;
    }

    /** Returns how many of a prompt's tokens are cached, and changes nothing. */
    int tokensHeldOf(int[] prompt) {
        return BLOCK_TOKENS * blocksHeldOf(hashesOf(prompt, 0, IntUnaryOperator.identity()), prompt.length);
    }

    private long[] hashesOf(int[] prompt, int replyTokens, IntUnaryOperator reply) {
        long[] hashes = new long[(int) Math.min(maxBlocks, ((long) prompt.length + replyTokens) / BLOCK_TOKENS)];
        long hash = 0;
        for (int i = 0; i < hashes.length * BLOCK_TOKENS; i++) {
            hash = (hash + (i < prompt.length ? prompt[i] : reply.applyAsInt(i - prompt.length)) + 1)
                    * 0x9e3779b97f4a7c15L;
            hashes[i / BLOCK_TOKENS] = hash;
        }
        return hashes;
    }

    private int blocksHeldOf(long[] hashes, int promptTokens) {
        int held = 0;
        while (held < Math.min(hashes.length, (promptTokens - 1) / BLOCK_TOKENS) && blocks.contains(hashes[held])) {
            held++;
        }
        return held;
    }
}
