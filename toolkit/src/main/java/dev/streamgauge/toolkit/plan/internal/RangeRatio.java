package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.INPUT_LENGTH;
import static dev.streamgauge.internal.plan.DatasetSettings.OUTPUT_LENGTH;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.dataset.RandomPrompts;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.RandomDataset;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@code --random-range-ratio} into a range of lengths, in the way that each tool interprets the flag. The bounds
 * are computed in doubles, so that they round as they do in those tools.
 */
public enum RangeRatio {
    /** Lengths vary by the ratio above and below the given length. A ratio of 0 means fixed lengths. */
    VLLM,
    /** Lengths vary as for {@link #VLLM}, but both bounds are rounded down. */
    TRTLLM,

    /** The ratio is the minimum as a share of the length, so 1 means fixed lengths. SGLang does the same. */
    INFERENCEX;

    private static final String FLAG = "--random-range-ratio";

    /** Returns random prompts with the lengths that a ratio allows, or with fixed lengths if the ratio is null. */
    public RandomDataset dataset(int input, int output, @Nullable String ratio) {
        Settings settings = Settings.of(DATASET, DatasetKind.RANDOM)
                .with(INPUT_LENGTH, lengths(input, ratio, "input"))
                .with(OUTPUT_LENGTH, lengths(output, ratio, "output"));
        return Specs.wrap(new RandomPrompts(settings), RandomDataset.class);
    }

    /**
     * Returns the distribution of lengths that the flag's value allows.
     *
     * @param flag a number, JSON with a number for each side, or null for fixed lengths
     * @param side "input" or "output"
     */
    DistributionSpec lengths(int length, @Nullable String flag, String side) {
        if (flag == null) {
            return DistributionSpec.uniform(length, length);
        }
        double ratio = parseRatio(flag, side);
        if (this == INFERENCEX) {
            if (ratio < 0 || ratio > 1) {
                throw SettingValues.bad(FLAG, flag, "in the inferencex style use 0 to 1, where 1 means fixed lengths");
            }
            return DistributionSpec.uniform(Math.max(1, (int) (length * ratio)), length);
        }
        if (ratio < 0 || ratio >= 1) {
            throw SettingValues.bad(
                    FLAG,
                    flag,
                    "use 0 (fixed lengths) up to but not including 1. If it came from InferenceX or SGLang, add --range-ratio-style inferencex");
        }
        double longest = this == TRTLLM ? length * (1 + ratio) : Math.ceil(length * (1 + ratio));
        return DistributionSpec.uniform(Math.max(1, (int) (length * (1 - ratio))), (int) longest);
    }

    private static double parseRatio(String flag, String side) {
        if (!flag.strip().startsWith("{")) {
            return SettingValues.ratio(FLAG, flag);
        }
        if (SettingValues.jsonObject(FLAG, flag).get(side) instanceof Number ratio) {
            return ratio.doubleValue();
        }
        throw SettingValues.bad(FLAG, flag, "as JSON it needs a number for both \"input\" and \"output\"");
    }
}
