package dev.streamgauge.internal.trace;

import io.soabase.recordbuilder.core.RecordBuilder;

/**
 * Holds the user's settings for reading a trace: its keys or column names, its block size and its unit of time. A size
 * or a unit of 0 is detected from the file.
 *
 * @param asVllm whether the trace was named as vLLM's {@code timed_trace}, whose defaults are then checked against the
 *     file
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
