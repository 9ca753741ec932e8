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

/** The meanings of {@code --random-range-ratio}. Bounds are worked out in doubles, as the originals do. */
public enum RangeRatio {
    /** A spread on both sides of the length; 0 is fixed. */
    VLLM,
    /** The same, but rounded down at both ends. */
    TRTLLM,

    /** A floor as a share of the length; 1 is fixed. SGLang means this too. */
    INFERENCEX;

    private static final String FLAG = "--random-range-ratio";

    /** Random prompts with the lengths that a ratio allows, or fixed ones if it is null. */
    public RandomDataset dataset(int input, int output, @Nullable String ratio) {
        Settings lengths = Settings.of(DATASET, DatasetKind.RANDOM)
                .with(INPUT_LENGTH, around(input, ratio, "input"))
                .with(OUTPUT_LENGTH, around(output, ratio, "output"));
        return Specs.wrap(new RandomPrompts(lengths), RandomDataset.class);
    }

    /**
     * The lengths that a flag allows.
     *
     * @param flag a number, JSON with a number for each side, or null for fixed lengths
     * @param side "input" or "output"
     */
    DistributionSpec around(int length, @Nullable String flag, String side) {
        if (flag == null) {
            return DistributionSpec.uniform(length, length);
        }
        double ratio = ratioIn(flag, side);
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

    private static double ratioIn(String flag, String side) {
        if (!flag.strip().startsWith("{")) {
            return SettingValues.ratio(FLAG, flag);
        }
        if (SettingValues.jsonObject(FLAG, flag).get(side) instanceof Number ratio) {
            return ratio.doubleValue();
        }
        throw SettingValues.bad(FLAG, flag, "as JSON it needs a number for both \"input\" and \"output\"");
    }
}
