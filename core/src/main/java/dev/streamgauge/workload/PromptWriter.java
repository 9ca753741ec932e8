package dev.streamgauge.workload;

import dev.streamgauge.workload.internal.Seeds;
import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;

/** Turns a sequence of symbols into a prompt in which each symbol is one token. */
interface PromptWriter {
    /** Symbols run from 0 up to this, exclusive. */
    int symbols();

    /** Tokens that the server will add to the prompt. */
    int addedTokens();

    Request write(int[] symbols, int maxOutputTokens);

    static PromptWriter forRun(Dataset.Context context) {
        Tokenizer tokenizer = context.tokenizer().orElse(null);
        if (tokenizer == null) {
            return context.isChat() ? WordPool.commonEnglish() : new LowTokenIds();
        }
        WordPool words = WordPool.of(tokenizer);
        return words != null ? words : new Repaired(tokenizer, tokenizer.addedTokens());
    }

    /** Ids that every vocabulary has, above the special and byte tokens that most put first. */
    final class LowTokenIds implements PromptWriter {
        private static final int FIRST = 300;

        @Override
        public int symbols() {
            return 9_700;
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

    /** For vocabularies without whole words: decodes ids, then cuts or pads until the text encodes to that length. */
    record Repaired(Tokenizer tokenizer, int addedTokens) implements PromptWriter {
        private static final int ROUNDS = 20;

        @Override
        public int symbols() {
            return tokenizer.vocabularySize();
        }

        @Override
        public Request write(int[] symbols, int maxOutputTokens) {
            UniformRandomProvider random = Seeds.generator(Arrays.hashCode(symbols));
            String text = tokenizer.decode(symbols);
            int[] ids = tokenizer.encode(text);
            for (int round = 0; round < ROUNDS && ids.length != symbols.length; round++) {
                int[] resized = Arrays.copyOf(ids, symbols.length);
                for (int i = Math.min(ids.length, resized.length - 1); i < resized.length; i++) {
                    resized[i] = random.nextInt(symbols());
                }
                text = tokenizer.decode(resized);
                ids = tokenizer.encode(text);
            }
            // The length asked for stays the plan, so that the result reports a miss.
            return Request.ofText(text, maxOutputTokens).inputTokens(symbols.length + addedTokens);
        }
    }
}
