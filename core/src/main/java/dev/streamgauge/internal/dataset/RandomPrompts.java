package dev.streamgauge.internal.dataset;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;

/**
 * Generates requests with random prompts, and draws their input and output lengths. Each prompt starts with one of the
 * shared prefixes, and may carry random images. This class also chooses whether prompts are written as words, decoded
 * text or token ids, and holds the state of a public {@code RandomDataset}.
 */
public record RandomPrompts(Settings settings) implements DatasetSpec.Requests {

    int drawInput(UniformRandomProvider random) {
        return settings.get(INPUT_LENGTH).drawCount(random, DatasetSettings.MAX_PROMPT_TOKENS);
    }

    int drawOutput(UniformRandomProvider random) {
        return settings.get(OUTPUT_LENGTH).drawCount(random, Integer.MAX_VALUE);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        return requests(
                settings.get(TOKEN_IDS) ? PromptWriter.TokenIds.of(context.tokenizer()) : textWriter(context), context);
    }

    Iterator<Request> requests(PromptWriter writer, Context context) {
        UniformRandomProvider random = Seeds.generator(context.seed());
        UniformRandomProvider text = Seeds.generator(Seeds.derive(context.textSeed(), "text"));
        UniqueStarts prefixStarts = new UniqueStarts(writer.symbols(), text);
        UniqueStarts bodyStarts = new UniqueStarts(writer.symbols(), text);
        int[][] shared = new int[settings.get(PREFIXES)][];
        Arrays.setAll(shared, i -> prefixStarts.next(settings.get(PREFIX_TOKENS)));
        return new Iterator<>() {
            private int nextPrefix;

            @Override
            public boolean hasNext() {
                return true;
            }

            @Override
            public Request next() {
                if (nextPrefix == 0) {
                    ArraySampler.shuffle(random, shared);
                }
                int[] prefix = shared[nextPrefix];
                nextPrefix = (nextPrefix + 1) % shared.length;
                int[] body = bodyStarts.next(Math.max(1, drawInput(random) - writer.addedTokens()));
                int[] prompt = Arrays.copyOf(prefix, prefix.length + body.length);
                System.arraycopy(body, 0, prompt, prefix.length, body.length);
                Request request = writer.write(prompt, drawOutput(random));
                return needsMessages() ? RandomImages.addTo(request, settings, random, text) : request;
            }
        };
    }

    static PromptWriter textWriter(Dataset.Context context) {
        Tokenizer tokenizer = context.tokenizer().orElse(null);
        if (tokenizer == null) {
            return context.isChat() ? WordPool.commonEnglish() : PromptWriter.TokenIds.of(Optional.empty());
        }
        WordPool words = WordPool.of(tokenizer);
        return words != null ? words : new PromptWriter.DecodedText(tokenizer, tokenizer.addedTokens());
    }

    @Override
    public Optional<Lengths> lengths() {
        DistributionSpec input = settings.get(INPUT_LENGTH);
        DistributionSpec output = settings.get(OUTPUT_LENGTH);
        int prefix = settings.get(PREFIX_TOKENS);
        if (!input.isBounded() || !output.isBounded()) {
            return Optional.empty();
        }
        return Optional.of(
                new Lengths((int) input.first() + prefix, (int) input.highest() + prefix, (int) output.first(), (int)
                        output.highest()));
    }

    @Override
    public boolean needsMessages() {
        return settings.get(IMAGES).highest() > 0;
    }
}
