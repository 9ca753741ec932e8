package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.engine.AiterSwitches;
import dev.streamgauge.result.Finding;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Detects misspelt environment variables of a server. An engine silently ignores a variable that it does not know, so
 * the mistake would go unnoticed.
 */
public final class VariableNames {
    private static final List<String> KNOWN = Stream.concat(
                    AiterSwitches.NAMES.stream().sorted(),
                    Stream.of(
                            "SGLANG_USE_AITER",
                            "VLLM_ROCM_QUICK_REDUCE_QUANTIZATION",
                            "VLLM_ATTENTION_BACKEND",
                            "HSA_NO_SCRATCH_RECLAIM",
                            "CUDA_VISIBLE_DEVICES",
                            "ROCR_VISIBLE_DEVICES",
                            "HIP_VISIBLE_DEVICES"))
            .toList();

    private VariableNames() {}

    /**
     * Throws if the name is certainly misspelt. An AITER switch that is merely unknown gets a warning, since a fork of
     * vLLM may read it.
     */
    public static Optional<Finding> check(String name) {
        if (KNOWN.contains(name) || !name.matches("(?i).*(ai?t+e?r|ll?m|sglang|hsa|visi?ble|rocm).*")) {
            return Optional.empty();
        }
        String nearest = Collections.min(KNOWN, Comparator.comparingInt(known -> Spelling.distance(name, known)));
        int distance = Spelling.distance(name, nearest);
        // Real names, such as other vendors' *_VISIBLE_DEVICES, are only a letter or two from these, so allow no edits
        // there.
        int maxTypoDistance = AiterSwitches.mayBeSwitch(name) || name.endsWith("_VISIBLE_DEVICES") ? 0 : 2;
        if (distance <= maxTypoDistance) {
            throw new IllegalArgumentException(
                    "no engine reads the variable " + name + "; did you mean " + nearest + "?");
        }
        if (!name.matches("VLLM_.*USE_AITER.*")) {
            return Optional.empty();
        }
        String message = name + " is not a switch of any vLLM release that Streamgauge knows, so it may have no effect"
                + (distance <= 4 ? "; did you mean " + nearest + "?" : ".");
        return Optional.of(Finding.warning(Finding.Kind.SETUP, message));
    }
}
