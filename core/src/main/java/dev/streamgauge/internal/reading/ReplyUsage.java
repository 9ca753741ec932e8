package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.samples.RequestRow;

/**
 * Holds the token counts that one reply's events have reported so far. A later count replaces an earlier one, but a
 * zero does not, because gateways report zero for the counts that they do not know.
 */
final class ReplyUsage {

    private int inputTokens;
    private int outputTokens;
    private int cachedTokens;
    private int reasoningTokens;

    /**
     * For an API that reports the input in parts, the tokens that were neither read from its cache nor written to it.
     */
    private int uncachedTokens;

    private int cacheWriteTokens;

    void reset() {
        inputTokens = RequestRow.ABSENT;
        outputTokens = RequestRow.ABSENT;
        cachedTokens = RequestRow.ABSENT;
        reasoningTokens = RequestRow.ABSENT;
        uncachedTokens = RequestRow.ABSENT;
        cacheWriteTokens = RequestRow.ABSENT;
    }

    void add(int input, int output, int cached, int reasoning) {
        inputTokens = updated(inputTokens, input);
        outputTokens = updated(outputTokens, output);
        cachedTokens = updated(cachedTokens, cached);
        reasoningTokens = updated(reasoningTokens, reasoning);
    }

    void add(Event event) {
        boolean isUndiminished = sum(event.uncachedTokens, event.cachedTokens, event.cacheWriteTokens)
                >= sum(uncachedTokens, cachedTokens, cacheWriteTokens);
        if (event.uncachedTokens > 0 || (event.uncachedTokens == 0 && isUndiminished)) {
            // The server has counted the input anew, so a zero in one of its parts is a real count.
            uncachedTokens = event.uncachedTokens;
            if (event.cachedTokens != RequestRow.ABSENT) {
                cachedTokens = event.cachedTokens;
            }
            if (event.cacheWriteTokens != RequestRow.ABSENT) {
                cacheWriteTokens = event.cacheWriteTokens;
            }
        }
        uncachedTokens = updated(uncachedTokens, event.uncachedTokens);
        cacheWriteTokens = updated(cacheWriteTokens, event.cacheWriteTokens);
        add(event.inputTokens, event.outputTokens, event.cachedTokens, event.reasoningTokens);
    }

    private static int updated(int earlier, int given) {
        return given > 0 || earlier == RequestRow.ABSENT ? given : earlier;
    }

    private static int sum(int uncached, int cached, int written) {
        return (int)
                Math.min(Integer.MAX_VALUE, (long) Math.max(0, uncached) + Math.max(0, cached) + Math.max(0, written));
    }

    int outputTokens() {
        return outputTokens;
    }

    int reasoningTokens() {
        return reasoningTokens;
    }

    /**
     * Copies the input counts to the row. No prompt has zero tokens, so an input count of zero is treated as absent.
     */
    void describeInput(RequestRow row) {
        int input =
                uncachedTokens == RequestRow.ABSENT ? inputTokens : sum(uncachedTokens, cachedTokens, cacheWriteTokens);
        if (input > 0) {
            row.reportedInputTokens = input;
        }
        if (cachedTokens != RequestRow.ABSENT) {
            row.cachedTokens = cachedTokens;
        }
    }
}
