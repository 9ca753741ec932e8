package dev.streamgauge.internal.samples;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Failure;
import dev.streamgauge.result.RequestResult;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Holds the measurements of one request in flat fields, so that a million rows fit in a small heap. From them it
 * computes the request's latencies, such as TTFT, TPOT and E2EL, and tells whether the reply was short or had more
 * events than tokens. Times are nanoseconds from the run's origin. The code that makes a row fills it in before a
 * result takes it, and after that the row never changes.
 */
public final class RequestRow implements RequestResult {
    /** Stands for a time or a count that does not exist. */
    public static final int ABSENT = -1;

    public static final int MAX_CHOICES = 16_384;

    /** The name of the part of a mix that sent the request, or empty if the run is not a mix. */
    public String part = "";

    /** The request's position in its workload. The turns of one conversation share an index. */
    public int index;

    /** The number of the turn, from 1, or 0 if the request is not a turn. */
    public int turn;

    /** How many turns the conversation planned, or 0 if the request belongs to no conversation. */
    public int turns;

    /** How many tokens of the prompt an unbounded prefix cache would hold. */
    public int reusableTokens = ABSENT;

    /** For a trace's request, the tokens in the blocks that its hash ids name, counting each block as full. */
    public int blockTokens = ABSENT;

    /** How many texts the request had embedded or scored, or 0 if it asked for a reply. */
    public int inputs;

    /** The number of the server that got the request, from 1, or 0 if the run had one server. */
    public int replica;

    public @Nullable String adapter;
    public @Nullable String id;

    /** How many choices it asked for. Its usage counts them all. */
    public int choices = 1;

    /**
     * If the request opens a conversation, how many conversations of its part were then active, including this one. It
     * is not stored.
     */
    public int conversationsAtStart;

    /** How many of its attempts got 429, 503 or 529. */
    public int throttled;

    /** The longest Retry-After among the throttled attempts. */
    public int retryAfterMillis = ABSENT;

    public int retries;

    /** How often an HTTP/2 server refused the request's stream without processing it. It is not stored. */
    public int refusals;

    /** The HTTP status of its last attempt. */
    public int status = ABSENT;

    /** The response headers that the workload keeps, by lower-case name. */
    public Map<String, String> responseHeaders = Map.of();

    /** The values of the headers that only this request had, until they have been removed from its text. They are not stored. */
    public Collection<String> ownSecrets = List.of();

    /**
     * Whether its user would have given up, while the users of other requests would not. Such a request gives no latency even if it
     * ends in time, because only the quick ones among them do.
     */
    public boolean isLeftOutOfLatencies;

    /** Whether its estimate of output tokens is a tokenizer's count. It is not stored. */
    public boolean isTokenized;

    public long dueNanos = ABSENT;
    public long sentNanos;
    public long firstEventNanos = ABSENT;
    public long firstTokenNanos = ABSENT;
    public long firstAnswerNanos = ABSENT;
    public long lastTokenNanos = ABSENT;
    public long endNanos;
    public int plannedInputTokens = ABSENT;
    public int reportedInputTokens = ABSENT;
    public int cachedTokens = ABSENT;
    public int maxOutputTokens;
    public int outputTokens;
    public int tokenEvents;

    /** How many token events arrived together with the first, including that one. It is not stored. */
    public int eventsInFirstBurst;

    /** How many of the output tokens are reasoning that the server did not stream token by token. */
    public int hiddenReasoningTokens;

    /** How many of the output tokens, besides the first, were not generated within {@link #decodeNanos}. */
    public int untimedTokens;

    /** When a custom API's stream ended. A service may go on working after its last token, and its user waits for that. */
    public long lastEventNanos = ABSENT;

    /** The time in which tokens were seen being made, summed over choices. If absent, it runs from the first token event to the last. */
    public long decodeNanos = ABSENT;

    /**
     * A phrase that says which tokens of the usage the events do not account for, or null if events and usage agree.
     */
    public @Nullable String passedOver;

    public boolean estimated;
    /** Whether the estimate is for a usage that the stream contradicted. It is not stored. */
    public boolean usageTooLow;

    public boolean reasoned;
    public boolean resent;
    public @Nullable String finishReason;
    /** Why the request did not succeed. That is {@link FailureRow#CANCELLED} if its user gave up. */
    public @Nullable FailureRow failure;

    public @Nullable String text;

    /**
     * The reply's text as joined JSON string contents, still escaped. It is decoded after the run, when decoding cannot
     * disturb a measurement.
     */
    public byte @Nullable [] escapedText;

    public long @Nullable [] gapNanos;

    @Override
    public int index() {
        return index;
    }

    @Override
    public OptionalInt turn() {
        return turn == 0 ? OptionalInt.empty() : OptionalInt.of(turn);
    }

    @Override
    public Optional<String> part() {
        return Optional.of(part).filter(name -> !name.isEmpty());
    }

    @Override
    public OptionalInt replica() {
        return replica == 0 ? OptionalInt.empty() : OptionalInt.of(replica);
    }

    @Override
    public Optional<String> adapter() {
        return Optional.ofNullable(adapter);
    }

    @Override
    public Optional<String> id() {
        return Optional.ofNullable(id);
    }

    @Override
    public int retries() {
        return retries;
    }

    @Override
    public Optional<Duration> retryAfter() {
        return duration(retryAfterMillis == ABSENT ? ABSENT : retryAfterMillis * 1_000_000L);
    }

    /** Whether the reply ended at its token limit. Each API has its own finish reason for that. */
    public boolean endedAtLimit() {
        return "length".equals(finishReason)
                || "max_tokens".equals(finishReason)
                || "max_output_tokens".equals(finishReason);
    }

    /** Whether the reply has fewer tokens than were asked for. An estimate counts events, so it shows that only if the server stopped by itself. */
    public boolean isShort() {
        return isSuccessful()
                && outputTokens < plannedOutputTokens()
                && !(estimated && endedAtLimit())
                && !hasMoreEventsThanTokens();
    }

    /** Whether it ended with an end-of-sequence token. */
    public boolean endedByItself() {
        return "stop".equals(finishReason) || "end_turn".equals(finishReason) || "completed".equals(finishReason);
    }

    /** Makes the row for a later turn of the same conversation. */
    public RequestRow following(int laterTurn, long laterDueNanos) {
        RequestRow next = new RequestRow();
        next.part = part;
        next.adapter = adapter;
        next.index = index;
        next.turns = turns;
        next.choices = choices;
        next.turn = laterTurn;
        next.dueNanos = laterDueNanos;
        return next;
    }

    /**
     * Whether this is a single request or the first turn of a conversation. A workload's rate, count and cap count only
     * these.
     */
    public boolean isArrival() {
        return turns == 0 || turn == 1;
    }

    @Override
    public Duration sentAt() {
        return Duration.ofNanos(sentNanos);
    }

    @Override
    public Duration endedAt() {
        return Duration.ofNanos(endNanos);
    }

    @Override
    public Optional<Duration> sendDelay() {
        return duration(sendDelayNanos());
    }

    @Override
    public Optional<Duration> ttft() {
        return duration(sinceSent(firstTokenNanos));
    }

    @Override
    public Optional<Duration> timeToFirstEvent() {
        return duration(sinceSent(firstEventNanos));
    }

    @Override
    public Optional<Duration> timeToFirstAnswer() {
        return duration(sinceSent(firstAnswerNanos));
    }

    @Override
    public Optional<Duration> e2el() {
        return duration(e2elNanos());
    }

    @Override
    public Optional<Duration> tpot() {
        return duration(tpotNanos());
    }

    public void decodeText() {
        if (escapedText != null) {
            text = Json.unescaped(escapedText);
            escapedText = null;
        }
    }

    /**
     * Whether there are clearly more events than tokens. It allows for an occasional split token, as around a tool
     * call.
     */
    public static boolean areTooManyEvents(int events, int tokens) {
        return events > 1.1 * tokens + 1;
    }

    /** Returns when the request was due, or when it was sent if it had no due time. */
    public long beganNanos() {
        return dueNanos == ABSENT ? sentNanos : dueNanos;
    }

    /**
     * Returns the time from {@link #beganNanos} to the first token, or to the end of a reply that had no token event.
     */
    public long waitNanos() {
        return (firstTokenNanos == ABSENT ? endNanos : firstTokenNanos) - beganNanos();
    }

    public long sinceSent(long nanos) {
        return nanos == ABSENT ? ABSENT : nanos - sentNanos;
    }

    public long sendDelayNanos() {
        return dueNanos == ABSENT ? ABSENT : sentNanos - dueNanos;
    }

    public long fromDue(long latencyNanos) {
        return dueNanos == ABSENT || latencyNanos == ABSENT ? ABSENT : latencyNanos + sendDelayNanos();
    }

    public long e2elNanos() {
        long last = Math.max(lastTokenNanos, lastEventNanos);
        return failure != null ? ABSENT : sinceSent(last == ABSENT ? endNanos : last);
    }

    public long tpotNanos() {
        int timedTokens = outputTokens - 1 - untimedTokens;
        if (failure != null || passedOver != null || tokenEvents < 2 || timedTokens < 1) {
            return ABSENT;
        }
        return Math.round(
                (decodeNanos == ABSENT ? lastTokenNanos - firstTokenNanos : decodeNanos) / (double) timedTokens);
    }

    /**
     * Returns the TPOT if it is known. Otherwise it returns an upper bound: the mean gap between events, or E2EL
     * divided by the tokens.
     */
    public Optional<Duration> tpotOrUpperBound() {
        if (passedOver == null) {
            return tpot();
        }
        return duration(
                tokenEvents < 2 ? e2elNanos() / outputTokens : (lastTokenNanos - firstTokenNanos) / (tokenEvents - 1));
    }

    /**
     * Returns when the server began generating a reply that has token events. Hidden reasoning is taken to begin at the
     * send.
     */
    public long outputBeganNanos() {
        return hiddenReasoningTokens > 0 ? sentNanos : firstTokenNanos;
    }

    /** The token limit of all its choices together. */
    public long plannedOutputTokens() {
        return (long) choices * maxOutputTokens;
    }

    @Override
    public OptionalInt inputTokens() {
        return count(reportedInputTokens == ABSENT ? plannedInputTokens : reportedInputTokens);
    }

    @Override
    public OptionalInt cachedTokens() {
        return count(cachedTokens);
    }

    @Override
    public int outputTokens() {
        return outputTokens;
    }

    @Override
    public boolean isEstimated() {
        return estimated;
    }

    @Override
    public int tokenEvents() {
        return tokenEvents;
    }

    @Override
    public Optional<String> finishReason() {
        return Optional.ofNullable(finishReason);
    }

    @Override
    public Optional<Failure> failure() {
        return isCancelled() ? Optional.empty() : Optional.ofNullable(failure);
    }

    @Override
    public boolean isCancelled() {
        return failure != null && failure.kind().equals(FailureRow.CANCELLED.kind());
    }

    @Override
    public OptionalInt status() {
        return count(status);
    }

    @Override
    public Map<String, String> responseHeaders() {
        return responseHeaders;
    }

    @Override
    public boolean isSuccessful() {
        return failure == null;
    }

    @Override
    public Optional<String> text() {
        return Optional.ofNullable(text);
    }

    @Override
    public List<Duration> gaps() {
        return gapNanos == null
                ? List.of()
                : Arrays.stream(gapNanos).mapToObj(Duration::ofNanos).toList();
    }

    private static Optional<Duration> duration(long nanos) {
        return nanos == ABSENT ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
    }

    private static OptionalInt count(int value) {
        return value == ABSENT ? OptionalInt.empty() : OptionalInt.of(value);
    }

    @Override
    public String toString() {
        return "request " + index + ": "
                + (failure != null ? failure : Text.count(outputTokens, "token") + " in " + Text.time(e2elNanos()));
    }

    /** Whether the reply's events are known to have carried its tokens, apart from any hidden reasoning. */
    public boolean hasTimedEvents() {
        return tokenEvents > 0 && passedOver == null;
    }

    /** Whether the reply came in clearly more events than its usage has tokens. */
    public boolean hasMoreEventsThanTokens() {
        return !estimated && areTooManyEvents(tokenEvents, outputTokens);
    }
}
