package dev.streamgauge.load;

import dev.streamgauge.result.internal.RequestRow;
import org.jspecify.annotations.Nullable;

/** What one event, or one whole reply, said. A loop fills the same one each time. */
final class Event {
    boolean hasChoice;
    boolean hasRole;
    boolean hasAnswer;
    boolean hasReasoning;
    boolean hasError;

    @Nullable
    String finishReason;

    int inputTokens;
    int outputTokens;
    int cachedTokens;
    /** How many strings of output it held. */
    int texts;
    /** Where the last of those ends, as the offset of its closing quote from the start of the JSON; -1 if not asked. */
    int textEnd;

    void clear() {
        hasChoice = false;
        hasRole = false;
        hasAnswer = false;
        hasReasoning = false;
        hasError = false;
        finishReason = null;
        inputTokens = RequestRow.ABSENT;
        outputTokens = RequestRow.ABSENT;
        cachedTokens = RequestRow.ABSENT;
        texts = 0;
        textEnd = -1;
    }

    /** Whether another event that differs only in its text would mean just one more token. */
    boolean isPlainToken() {
        return texts == 1
                && finishReason == null
                && !hasError
                && inputTokens == RequestRow.ABSENT
                && outputTokens == RequestRow.ABSENT
                && cachedTokens == RequestRow.ABSENT;
    }
}
