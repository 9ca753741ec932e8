package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TokenTimes;
import org.jspecify.annotations.Nullable;

/**
 * Compares the output in one reply's events with the token counts in its usage, so that the time per output token
 * divides only by tokens that were streamed. It works out how many tokens were hidden reasoning or end-of-sequence
 * tokens, and leaves those out. If the two cannot be reconciled, the row says which output was not timed, and has no
 * time per token.
 */
final class TokenReconciliation {

    /** A reply may have this many tokens with no text, such as those that open and close its reasoning. */
    private static final int CONTROL_TOKENS = 4;

    /** A server's parser reads about this many tokens of a tool call before it sends the call's first event. */
    private static final int TOOL_CALL_OPENING_TOKENS = 16;

    /** Reasoning is taken to be a summary if it has this many times more tokens per event than the answer has. */
    private static final int SUMMARY_FACTOR = 2;

    /** Fewer hidden tokens than this cause no pause that stands out from a server's usual gaps. */
    private static final int MIN_HIDDEN_TOKENS_FOR_A_PAUSE = 8;

    /** The output count that a running usage reported with the first token event; 0 or less if there was none. */
    private int tokensAtFirstEvent;

    private int reasoningEvents;
    private long reasoningBytes;
    private long answerBytes;

    /** Whether some output has no length that bounds its tokens, as with a tool call or an event with an empty text. */
    private boolean hasUnmeasuredOutput;

    private boolean opensWithToolCall;
    private boolean withholdsReasoning;
    private boolean summarizesReasoning;

    /** The unknown field that held most of the text before the first token event. */
    private @Nullable String unknownField;

    private long unknownCharacters;

    void reset() {
        tokensAtFirstEvent = 0;
        reasoningEvents = 0;
        reasoningBytes = 0;
        answerBytes = 0;
        hasUnmeasuredOutput = false;
        opensWithToolCall = false;
        withholdsReasoning = false;
        summarizesReasoning = false;
        unknownField = null;
        unknownCharacters = 0;
    }

    /** Adds an event that Jackson has parsed. {@code isBeforeTokens} is true until a token event has come. */
    void add(Event event, boolean isBeforeTokens) {
        withholdsReasoning |= event.withholdsReasoning;
        summarizesReasoning |= event.summarizesReasoning;
        if (event.hasAnswer || event.hasReasoning) {
            int bytes = event.outputBytes;
            hasUnmeasuredOutput |= event.hasToolCall || bytes == 0;
            opensWithToolCall |= isBeforeTokens && event.hasToolCall;
            addOutput(!event.hasAnswer, Math.max(1, event.choicesWithOutput.cardinality()), bytes);
        } else if (isBeforeTokens && event.unknownField != null) {
            if (event.unknownCharacters > unknownCharacters / 2) {
                unknownField = event.unknownField;
            }
            unknownCharacters += event.unknownCharacters;
        }
    }

    void addOutput(boolean isReasoning, int events, int bytes) {
        if (isReasoning) {
            reasoningEvents += events;
            reasoningBytes += bytes;
        } else {
            answerBytes += bytes;
        }
    }

    void countAtFirstEvent(int outputTokens) {
        tokensAtFirstEvent = outputTokens;
    }

    void addEmptyEvent() {
        hasUnmeasuredOutput = true;
    }

    /** Returns how many of the usage's tokens are reasoning that was not streamed token by token. */
    int hiddenReasoningTokens(ReplyUsage usage, int eventsWithText) {
        int reasoning = usage.reasoningTokens();
        int beforeFirstEvent = tokensAtFirstEvent - 1;
        if (reasoning <= 0
                && reasoningEvents == 0
                && beforeFirstEvent > CONTROL_TOKENS
                && eventsWithText > 1
                && Math.abs(usage.outputTokens() - beforeFirstEvent - eventsWithText) <= 1) {
            // A running usage began high, and then rose by one with each event.
            return beforeFirstEvent;
        }
        int answerTokens = usage.outputTokens() - reasoning;
        int answerEvents = eventsWithText - reasoningEvents;
        // If the answer has more events than tokens, either the reasoning came as part of the text, or the output count
        // leaves the reasoning out.
        if (reasoning <= 0 || answerEvents > answerTokens) {
            return 0;
        }
        boolean isSummary = summarizesReasoning
                || reasoning > reasoningBytes + CONTROL_TOKENS
                || (answerEvents > 1
                        && (double) reasoning * answerEvents
                                > (double) SUMMARY_FACTOR * answerTokens * (reasoningEvents + CONTROL_TOKENS));
        return reasoningEvents == 0 || isSummary ? reasoning : 0;
    }

    /** Returns the most token events that the reply can have had, given its hidden reasoning. */
    int maxTokenEvents(RequestRow row) {
        return row.hiddenReasoningTokens == 0
                ? row.outputTokens
                : row.outputTokens - row.hiddenReasoningTokens + reasoningEvents;
    }

    /**
     * Records in the row which tokens its time per token covers. The row must already have its final token events, and
     * an output count that came from the usage.
     */
    void reconcile(RequestRow row, ReplyUsage usage, TokenTimes times) {
        int choices = times.choices();
        boolean timesAnswerAlone = row.hiddenReasoningTokens > 0 && reasoningEvents > 0;
        int tokens = row.outputTokens - row.hiddenReasoningTokens;
        int events = row.tokenEvents - (timesAnswerAlone ? reasoningEvents : 0);
        if (timesAnswerAlone && (choices > 1 || events < 2)) {
            row.passedOver = "reasoning that came only as a summary";
            return;
        }
        if (reasoningEvents == 0 && pausesToReason(row, times)) {
            row.passedOver = "hidden reasoning in the middle of the answer";
            return;
        }
        if (timesAnswerAlone) {
            row.decodeNanos = row.lastTokenNanos - row.firstAnswerNanos;
        }
        row.untimedTokens += row.hiddenReasoningTokens;
        if (tokens == events + choices && row.finishReason != null && !row.endedAtLimit()) {
            // The usage counts an end-of-sequence token, which came after the last token event.
            row.untimedTokens += choices;
        } else if (events > 0) {
            row.passedOver = passedOver(row, usage, tokens, events);
        }
    }

    /**
     * Returns whether the model reasoned in the middle of its answer: the hidden tokens cannot all have come before the
     * answer, and a pause within the answer is long enough for half of them.
     */
    private static boolean pausesToReason(RequestRow row, TokenTimes times) {
        int answerTokens = row.outputTokens - row.hiddenReasoningTokens;
        if (row.hiddenReasoningTokens < MIN_HIDDEN_TOKENS_FOR_A_PAUSE || row.tokenEvents < 3 || times.choices() > 1) {
            return false;
        }
        long pause = times.longestGapNanos();
        double thinking =
                (row.lastTokenNanos - row.firstTokenNanos - pause) / (double) answerTokens * row.hiddenReasoningTokens;
        return row.firstTokenNanos - row.sentNanos < thinking && 2 * pause > thinking;
    }

    /** Describes the output that was counted but not timed. Returns null if the events account for the tokens. */
    private @Nullable String passedOver(RequestRow row, ReplyUsage usage, int tokens, int events) {
        if (reasoningEvents > 0 && RequestRow.areTooManyEvents(events, tokens)) {
            return "reasoning that the usage seems to leave out";
        }
        int surplus = tokens - events;
        double tolerance = 0.1 * tokens + 1;
        if (surplus <= tolerance) {
            return null;
        }
        // Some servers always give this count as zero.
        boolean countsReasoning = usage.reasoningTokens() > 0;
        if (!countsReasoning && (summarizesReasoning || (withholdsReasoning && reasoningEvents == 0))) {
            return "reasoning that the server neither streamed in full nor counted apart";
        }
        if (row.hiddenReasoningTokens == 0 && unknownField != null && unknownCharacters > tolerance) {
            return ("the text in \"" + Text.oneLine(unknownField, 60) + "\", which is no field that is read as output")
                    .intern();
        }
        if (events == 1) {
            return "output that all came in one event";
        }
        if (opensWithToolCall && Math.max(TOOL_CALL_OPENING_TOKENS, tokens / events) > tolerance) {
            return "the start of a tool call, which the server held back";
        }
        // Every token but a special one has a byte of text or more.
        long bytes = answerBytes + (row.hiddenReasoningTokens == 0 ? reasoningBytes : 0);
        return !hasUnmeasuredOutput && tokens > bytes + CONTROL_TOKENS
                ? "tokens that were never streamed, since the text has fewer bytes than the usage has tokens"
                : null;
    }
}
