package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.rng.UniformRandomProvider;

/**
 * Turns a sequence of numbers, called symbols, into a prompt in which each symbol is one token. Random datasets use it
 * to make prompts of an exact length.
 */
interface PromptWriter {
    /** Returns the number of distinct symbols, which are numbered from 0. */
    int symbols();

    /** Returns how many special tokens the server will add to the prompt. */
    int addedTokens();

    Request write(int[] symbols, int maxOutputTokens);

    /**
     * Writes token ids, and avoids the special and byte tokens at both ends of a vocabulary. Without a tokenizer it
     * uses only ids that every vocabulary has.
     */
    record TokenIds(int symbols) implements PromptWriter {
        static final int FIRST = 300;
        private static final int SAFE_END = 10_000;
        private static final int RESERVED_AT_END = 2_000;

        static TokenIds of(Optional<Tokenizer> tokenizer) {
            int size = tokenizer.map(Tokenizer::vocabularySize).orElse(SAFE_END);
            return new TokenIds(Math.max(1, Math.max(Math.min(size, SAFE_END), size - RESERVED_AT_END) - FIRST));
        }

        @Override
        public int addedTokens() {
            return 0;
        }

        @Override
        public Request write(int[] symbols, int maxOutputTokens) {
            return Request.ofTokenIds(
                    Arrays.stream(symbols).map(symbol -> FIRST + symbol).toArray(), maxOutputTokens);
        }
    }

    /**
     * Writes text for a vocabulary without whole words. It decodes the ids, and then cuts or pads the text until it
     * encodes to the wanted length.
     */
    record DecodedText(Tokenizer tokenizer, int addedTokens) implements PromptWriter {
        private static final int MAX_ROUNDS = 20;

        @Override
        public int symbols() {
            return tokenizer.vocabularySize();
        }

        @Override
        public Request write(int[] symbols, int maxOutputTokens) {
            UniformRandomProvider random = Seeds.generator(Arrays.hashCode(symbols));
            String text = tokenizer.decode(symbols);
            int[] ids = tokenizer.encode(text);
            for (int round = 0; round < MAX_ROUNDS && ids.length != symbols.length; round++) {
                int[] resized = Arrays.copyOf(ids, symbols.length);
                for (int i = Math.min(ids.length, resized.length - 1); i < resized.length; i++) {
                    resized[i] = random.nextInt(symbols());
                }
                text = tokenizer.decode(resized);
                ids = tokenizer.encode(text);
            }
            // The planned length stays the one that was asked for, so that the result reports any mismatch.
            return Request.ofText(text, maxOutputTokens).inputTokens(symbols.length + addedTokens);
        }
    }
}
