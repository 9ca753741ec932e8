package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.dataset.RandomPrompts;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.plan.ImageSize;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import java.util.Iterator;
import java.util.List;

/**
 * Random prompts, made of words that are one token each. Immutable.
 *
 * <p>A range of lengths is drawn from uniformly, both ends included. An input length includes the start token that the server adds;
 * shared prefixes and a chat template come on top of it.
 */
public final class RandomDataset extends SpecHolder<RandomPrompts> implements Dataset {
    static final RandomDataset DEFAULT = new RandomDataset(new RandomPrompts(Settings.of(DATASET, DatasetKind.RANDOM)));

    private RandomDataset(RandomPrompts spec) {
        super(spec);
    }

    private <T> RandomDataset with(Setting<T> setting, T value) {
        return new RandomDataset(new RandomPrompts(spec().settings().with(setting, value)));
    }

    private RandomDataset withRange(Setting<DistributionSpec> setting, int least, int minimum, int maximum) {
        Checks.atLeast(setting.javaName(), minimum, least);
        Checks.atLeast("the maximum of " + setting.javaName(), maximum, minimum);
        return with(setting, DistributionSpec.uniform(minimum, maximum));
    }

    /** Draws each prompt's length from this range. */
    public RandomDataset inputTokens(int minimum, int maximum) {
        return withRange(INPUT_LENGTH, 1, minimum, maximum);
    }

    /** Draws each prompt's length from this distribution. */
    public RandomDataset inputTokens(Distribution tokens) {
        Checks.notNull("tokens", tokens);
        return with(INPUT_LENGTH, Specs.of(tokens));
    }

    /** Draws each reply's token limit from this range. */
    public RandomDataset outputTokens(int minimum, int maximum) {
        return withRange(OUTPUT_LENGTH, 1, minimum, maximum);
    }

    /** Draws each reply's token limit from this distribution. */
    public RandomDataset outputTokens(Distribution tokens) {
        Checks.notNull("tokens", tokens);
        return with(OUTPUT_LENGTH, Specs.of(tokens));
    }

    /** Starts every prompt with the same tokens. Otherwise no two prompts start alike. */
    public RandomDataset sharedPrefix(int tokens) {
        return sharedPrefixes(1, tokens);
    }

    /** Sends token ids, as TensorRT-LLM's client does, so that the server does not tokenize. The chat route cannot take them. */
    public RandomDataset asTokenIds() {
        return with(TOKEN_IDS, true);
    }

    /** Adds this many JPEG images of noise, all distinct, after each prompt's text. They need an API that takes messages. */
    public RandomDataset images(int minimum, int maximum) {
        return withRange(IMAGES, 0, minimum, maximum);
    }

    /** Adds a size that images are drawn from, in proportion to its weight. With none, they are 256x256 or 1280x720. */
    public RandomDataset imageSize(int width, int height, double weight) {
        List<ImageSize> before =
                spec().settings().has(IMAGE_SIZES) ? spec().settings().get(IMAGE_SIZES) : List.of();
        return with(IMAGE_SIZES, Copies.plus(before, new ImageSize(width, height, weight)));
    }

    RandomDataset sharedPrefixes(int count, int tokens) {
        return with(PREFIXES, count).with(PREFIX_TOKENS, tokens);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        return spec().requests(context);
    }

    @Override
    public String description() {
        return spec().description();
    }

    @Override
    public String toString() {
        return description();
    }
}
