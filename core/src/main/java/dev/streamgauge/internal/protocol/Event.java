package dev.streamgauge.internal.protocol;

import dev.streamgauge.internal.samples.RequestRow;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Holds what {@link EventParser} found in one event, or in one unstreamed reply. The parser reuses one instance until a template takes it over.
 */
public final class Event {
    /** Whether the event has a field for output, even an empty one. */
    public boolean hasChoice;
    /** Whether the event names a role, as the event that opens a chat reply does. */
    public boolean hasRole;

    public boolean hasAnswer;
    public boolean hasReasoning;
    public boolean hasToolCall;
    public boolean hasError;

    /** Whether the event shows that the model is reasoning, without holding any of the reasoning's text. */
    public boolean withholdsReasoning;

    /** Whether the event's reasoning is a summary, whose words are not the tokens that the model generated. */
    public boolean summarizesReasoning;

    /** Among the fields that the dialect does not know and that stand where output does, the one with the most text. */
    public @Nullable String unknownField;

    /** How many characters of text the unknown fields hold together. */
    public int unknownCharacters;

    /**
     * In a request for several choices, the indexes of the choices that gained output, gained an empty text, or ended.
     */
    public final BitSet choicesWithOutput = new BitSet();

    public final BitSet emptyChoices = new BitSet();
    public final BitSet finishedChoices = new BitSet();

    /** The field by which a custom API tells its kinds of event apart, with its value, such as {@code /type=token}. */
    public @Nullable String kind;

    /** Whether this is the event that closes the reply. */
    public boolean isLast;

    public @Nullable String finishReason;

    public int inputTokens;
    public int outputTokens;
    public int cachedTokens;

    /** The part of the output that the server counts as reasoning. */
    public int reasoningTokens;

    /**
     * For an API that reports the input in parts, the tokens that were neither read from its cache nor written to it.
     */
    public int uncachedTokens;

    public int cacheWriteTokens;

    /** The positions of the output, and of the other variable values too if the parser was asked to locate them. */
    public final VariableValues values = new VariableValues();

    /** How many bytes the output takes in the JSON, with its escapes. */
    public int outputBytes;

    /** Whether an unknown field has a string, even an empty one, so that another event of this shape may have unknown text. */
    boolean hasUnknownString;

    /** How many token counts the event held that were not null. */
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
        kind = null;
        isLast = false;
        uncachedTokens = RequestRow.ABSENT;
        cacheWriteTokens = RequestRow.ABSENT;
        finishReason = null;
        inputTokens = RequestRow.ABSENT;
        outputTokens = RequestRow.ABSENT;
        cachedTokens = RequestRow.ABSENT;
        counts = 0;
        hasUnknownString = false;
        values.clear();
    }

    /** Makes this an event that holds no output, whatever text it has. */
    void dropOutput() {
        hasAnswer = false;
        values.changeOutputRole(0, VariableValues.Role.FIXED);
    }

    /** Returns whether another event that differs only in its {@link #values} would mean the same, apart from its text and counts. */
    public boolean canBeTemplate() {
        return !hasError && counts == countsKnown() && (hasAnswer || hasReasoning || !hasUnknownString);
    }

    /** Returns whether the event means just one more token and its counts. */
    public boolean isPlainToken() {
        return (hasAnswer || hasReasoning) && finishReason == null && !isLast;
    }

    /** Returns how many distinct token counts the event gave. That is fewer than it held if a count was given twice. */
    public int countsKnown() {
        return (inputTokens == RequestRow.ABSENT ? 0 : 1)
                + (outputTokens == RequestRow.ABSENT ? 0 : 1)
                + (cachedTokens == RequestRow.ABSENT ? 0 : 1)
                + (reasoningTokens == RequestRow.ABSENT ? 0 : 1);
    }
}
