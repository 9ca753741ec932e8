package dev.streamgauge.internal.trace;

import io.soabase.recordbuilder.core.RecordBuilder;

/**
 * How to read a trace of JSON lines. A size or a unit of 0 is worked out from the file.
 *
 * @param asVllm whether it was named as vLLM's {@code timed_trace}, whose defaults are then checked against the file
 */
@RecordBuilder
public record JsonLayout(
        int blockTokens,
        long unitNanos,
        String timeKey,
        String inputKey,
        String outputKey,
        String idsKey,
        boolean asVllm)
        implements JsonLayoutBuilder.With {
    public static final JsonLayout DEFAULTS =
            new JsonLayout(0, 0, "timestamp", "input_length", "output_length", "hash_ids", false);
}
