package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.workload.Dataset;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;

/**
 * Writes the prompt of a replayed trace request block by block, as pieces of a JSON string or array. A block's tokens
 * depend only on its seed, so equal blocks give equal text.
 */
public final class BlockWriter {
    private final @Nullable WordPool words;
    private final PromptWriter.TokenIds ids;

    public BlockWriter(Dataset.Context context) {
        // Only whole words keep their count when blocks are joined, and the chat route cannot take ids.
        WordPool known = context.tokenizer().map(WordPool::of).orElse(null);
        this.words = known == null && context.isChat() ? WordPool.commonEnglish() : known;
        this.ids = PromptWriter.TokenIds.of(context.tokenizer());
    }

    /** Returns the bracket or quote that precedes the first block. */
    public byte[] opening() {
        return new byte[] {(byte) (words == null ? '[' : '"')};
    }

    public byte[] closing() {
        return new byte[] {(byte) (words == null ? ']' : '"')};
    }

    /**
     * Writes one block. The first block leaves room for the start token that the server adds, so that later blocks
     * start at the same token positions as in the trace.
     */
    public byte[] block(long seed, int tokens, boolean isFirst) {
        PromptWriter writer = words == null ? ids : words;
        UniformRandomProvider random = Seeds.generator(seed);
        int[] symbols = new int[isFirst ? Math.max(1, tokens - writer.addedTokens()) : tokens];
        for (int i = 0; i < symbols.length; i++) {
            symbols[i] = random.nextInt(writer.symbols());
        }
        if (words != null) {
            return words.text(symbols, isFirst).getBytes(US_ASCII);
        }
        StringBuilder list = new StringBuilder(7 * symbols.length);
        for (int symbol : symbols) {
            list.append(',').append(PromptWriter.TokenIds.FIRST + symbol);
        }
        return list.substring(isFirst ? 1 : 0).getBytes(US_ASCII);
    }
}
