package dev.streamgauge.workload;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.workload.internal.Seeds;
import dev.streamgauge.workload.internal.WorkloadSettings;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;

/**
 * Random prompts, made of words that are one token each. Immutable.
 *
 * <p>Lengths are drawn uniformly, both ends included. An input length includes the start token that the server adds;
 * shared prefixes and a chat template come on top of it.
 */
public final class RandomDataset implements Dataset {
    static final RandomDataset DEFAULT = new RandomDataset(new Range(1, 1), new Range(1, 1), 1, 0, false);

    private static final int MAX_INPUT_TOKENS = 100_000_000;

    private final Range input;
    private final Range output;
    private final int prefixes;
    private final int prefixTokens;
    private final boolean tokenIds;

    private RandomDataset(Range input, Range output, int prefixes, int prefixTokens, boolean tokenIds) {
        this.tokenIds = tokenIds;
        this.input = input;
        this.output = output;
        this.prefixes = prefixes;
        this.prefixTokens = prefixTokens;
    }

    /** Draws each prompt's length from this range. */
    public RandomDataset inputTokens(int minimum, int maximum) {
        return new RandomDataset(
                Range.of("inputTokens", minimum, maximum, MAX_INPUT_TOKENS), output, prefixes, prefixTokens, tokenIds);
    }

    /** Draws each reply's token limit from this range. */
    public RandomDataset outputTokens(int minimum, int maximum) {
        return new RandomDataset(
                input, Range.of("outputTokens", minimum, maximum, Integer.MAX_VALUE), prefixes, prefixTokens, tokenIds);
    }

    /** Starts every prompt with the same tokens. Otherwise no two prompts start alike. */
    public RandomDataset sharedPrefix(int tokens) {
        return sharedPrefixes(1, tokens);
    }

    /** Sends token ids, as TensorRT-LLM's client does, so that the server does not tokenize. The chat route cannot take them. */
    public RandomDataset asTokenIds() {
        return new RandomDataset(input, output, prefixes, prefixTokens, true);
    }

    WorkloadSettings.Lengths lengths() {
        return new WorkloadSettings.Lengths(
                input.minimum() + prefixTokens, input.maximum() + prefixTokens, output.minimum(), output.maximum());
    }

    RandomDataset sharedPrefixes(int count, int tokens) {
        return new RandomDataset(
                input,
                output,
                Checks.between("prefixes", count, 1, 1_000_000),
                Checks.between("prefixTokens", tokens, 0, MAX_INPUT_TOKENS),
                tokenIds);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        PromptWriter writer = tokenIds ? PromptWriter.TokenIds.of(context.tokenizer()) : PromptWriter.forRun(context);
        UniformRandomProvider random = Seeds.generator(context.seed());
        UniqueStarts prefixStarts = new UniqueStarts(writer.symbols(), random);
        UniqueStarts bodyStarts = new UniqueStarts(writer.symbols(), random);
        int[][] shared = new int[prefixes][];
        Arrays.setAll(shared, i -> prefixStarts.next(prefixTokens));
        return new Iterator<>() {
            private int turn;

            @Override
            public boolean hasNext() {
                return true;
            }

            @Override
            public Request next() {
                if (turn == 0) {
                    ArraySampler.shuffle(random, shared);
                }
                int[] prefix = shared[turn];
                turn = (turn + 1) % shared.length;
                int[] body = bodyStarts.next(Math.max(1, input.draw(random) - writer.addedTokens()));
                int[] prompt = Arrays.copyOf(prefix, prefix.length + body.length);
                System.arraycopy(body, 0, prompt, prefix.length, body.length);
                return writer.write(prompt, output.draw(random));
            }
        };
    }

    @Override
    public String description() {
        String shared = prefixTokens == 0
                ? ""
                : ", " + (prefixes == 1 ? "a shared prefix" : prefixes + " shared prefixes") + " of " + prefixTokens;
        return "random, " + input + " in, " + output + " out" + shared + (tokenIds ? ", as token ids" : "");
    }

    @Override
    public String toString() {
        return description();
    }

    private record Range(int minimum, int maximum) {
        static Range of(String setting, int minimum, int maximum, int limit) {
            Checks.between(setting, minimum, 1, limit);
            return new Range(minimum, Checks.between("the maximum of " + setting, maximum, minimum, limit));
        }

        int draw(UniformRandomProvider random) {
            return minimum + random.nextInt(maximum - minimum + 1);
        }

        @Override
        public String toString() {
            return minimum == maximum ? Integer.toString(minimum) : minimum + ".." + maximum;
        }
    }
}
