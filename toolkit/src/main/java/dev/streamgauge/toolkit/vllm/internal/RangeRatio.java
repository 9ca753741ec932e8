package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.workload.Dataset;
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

    record Range(int minimum, int maximum) {}

    /** Random prompts with the lengths that a ratio allows, or fixed ones if it is null. */
    public RandomDataset dataset(int input, int output, @Nullable String ratio) {
        Range in = around(input, ratio, "input");
        Range out = around(output, ratio, "output");
        return Dataset.random(1, 1).inputTokens(in.minimum(), in.maximum()).outputTokens(out.minimum(), out.maximum());
    }

    /**
     * The lengths that a flag allows.
     *
     * @param flag a number, JSON with a number for each side, or null for fixed lengths
     * @param side "input" or "output"
     */
    Range around(int length, @Nullable String flag, String side) {
        if (flag == null) {
            return new Range(length, length);
        }
        double ratio = ratioIn(flag, side);
        if (this == INFERENCEX) {
            if (ratio < 0 || ratio > 1) {
                throw SettingValues.bad(FLAG, flag, "in the inferencex style use 0 to 1, where 1 means fixed lengths");
            }
            return new Range(Math.max(1, (int) (length * ratio)), length);
        }
        if (ratio < 0 || ratio >= 1) {
            throw SettingValues.bad(
                    FLAG,
                    flag,
                    "use 0 (fixed lengths) up to but not including 1. If it came from InferenceX or SGLang, add --range-ratio-style inferencex");
        }
        double longest = this == TRTLLM ? length * (1 + ratio) : Math.ceil(length * (1 + ratio));
        return new Range(Math.max(1, (int) (length * (1 - ratio))), (int) longest);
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
