package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.samples.RequestRow;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** What one event, or one whole reply, said. A loop fills the same one each time. */
public final class Event {
    /** Whether it has a place for output, even an empty one. */
    public boolean hasChoice;
    /** Whether it names the speaker, as the event that opens a chat reply does. */
    public boolean hasRole;

    public boolean hasAnswer;
    public boolean hasReasoning;
    public boolean hasToolCall;
    public boolean hasError;

    /** Whether it shows that the model reasons, without holding any of the reasoning's text. */
    public boolean withholdsReasoning;

    /** Whether its reasoning is a summary, whose words are not the tokens that the model generated. */
    public boolean summarizesReasoning;

    /** The field with the most text among those that stand where output does and that the dialect does not know. */
    public @Nullable String unknownField;

    /** How many characters of text those fields hold together. */
    public int unknownCharacters;

    /** Of a request for several choices: the indexes of those that gained output, gained an empty text, or ended. */
    public final BitSet choicesWithOutput = new BitSet();

    public final BitSet emptyChoices = new BitSet();
    public final BitSet finishedChoices = new BitSet();

    /** Whether it is the event that closes the reply. */
    public boolean isLast;

    public @Nullable String finishReason;

    public int inputTokens;
    public int outputTokens;
    public int cachedTokens;

    /** The part of the output that the server counts as reasoning. */
    public int reasoningTokens;

    /** Of an API that gives the input in parts: what was neither read from its cache nor written to it. */
    public int uncachedTokens;

    public int cacheWriteTokens;

    /** Filled in only if the parser was asked to locate them. */
    public final VariableValues values = new VariableValues();

    /** How many counts it held that were not null. */
    int counts;

    void clear() {
        hasChoice = false;
        hasRole = false;
        hasAnswer = false;
        hasReasoning = false;
        hasToolCall = false;
        hasError = false;
        withholdsReasoning = false;
        summarizesReasoning = false;
        unknownField = null;
        unknownCharacters = 0;
        choicesWithOutput.clear();
        emptyChoices.clear();
        finishedChoices.clear();
        reasoningTokens = RequestRow.ABSENT;
        isLast = false;
        uncachedTokens = RequestRow.ABSENT;
        cacheWriteTokens = RequestRow.ABSENT;
        finishReason = null;
        inputTokens = RequestRow.ABSENT;
        outputTokens = RequestRow.ABSENT;
        cachedTokens = RequestRow.ABSENT;
        counts = 0;
        values.clear();
    }

    /** Whether another event that differs only in its {@link #values} would mean just one more token, and its counts. */
    public boolean isPlainToken() {
        return (hasAnswer || hasReasoning) && finishReason == null && !hasError && !isLast && counts == countsKnown();
    }

    /** Fewer than it held if one was given twice. */
    public int countsKnown() {
        return (inputTokens == RequestRow.ABSENT ? 0 : 1)
                + (outputTokens == RequestRow.ABSENT ? 0 : 1)
                + (cachedTokens == RequestRow.ABSENT ? 0 : 1)
                + (reasoningTokens == RequestRow.ABSENT ? 0 : 1);
    }
}
