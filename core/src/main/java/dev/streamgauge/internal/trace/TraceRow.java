package dev.streamgauge.internal.trace;

import java.util.Arrays;

/**
 * Holds the time, the lengths and the prompt blocks of one recorded request, whatever the format of its trace.
 *
 * @param nanos when it was sent, from any origin
 * @param replyNanos how long its reply took; -1 if that was not recorded
 * @param turn from 1; 0 if the format does not say
 */
public record TraceRow(
        long nanos, long replyNanos, int inputTokens, int outputTokens, int turn, int images, Blocks blocks) {
    static final int MAX_INPUT_TOKENS = 100_000_000;

    /**
     * Describes the start of a prompt as blocks, which hold the same tokens wherever their ids appear. Any tokens
     * beyond the blocks are unique to the prompt.
     *
     * @param sizes one for each id, or one for all
     */
    @SuppressWarnings("ArrayRecordComponent") // A trace has these by the million, and nothing compares two.
    public record Blocks(long[] ids, int[] sizes) {
        static final Blocks NONE = new Blocks(new long[0], new int[0]);

        public int sizeOf(int block) {
            return sizes[sizes.length == 1 ? 0 : block];
        }

        int tokensOfFirst(int blocks) {
            long tokens = sizes.length == 1
                    ? (long) blocks * sizes[0]
                    : Arrays.stream(sizes, 0, blocks).asLongStream().sum();
            return (int) Math.min(Integer.MAX_VALUE, tokens);
        }
    }
}
