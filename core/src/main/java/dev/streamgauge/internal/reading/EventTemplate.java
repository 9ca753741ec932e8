package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.protocol.VariableValues;
import dev.streamgauge.internal.protocol.VariableValues.Role;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The fast path of {@link ReplyReader}. It learns the last token event that Jackson parsed, with a hole for the event's
 * text and for each other value that has been seen to vary. It matches later events against that template, and extracts
 * their text and token counts. An event that has the same bytes around valid values has the same meaning, so it does
 * not need to be parsed.
 */
final class EventTemplate {
    /**
     * Learning costs time, and is wasted on a stream whose events always differ in shape. So after this many events in a
     * row have failed to match, only one in {@link #EVENTS_BETWEEN_RETRIES} is learned.
     */
    private static final int MISSES_BEFORE_BACKING_OFF = 4;

    private static final int EVENTS_BETWEEN_RETRIES = 64;
    private static final int SPARE_BYTES = 32;
    private static final int MAX_COUNT_DIGITS = 9;

    /** Events longer than this are neither learned nor matched. */
    private static final int MAX_BYTES = 8192;

    /**
     * The token counts in the last match. A count is {@link RequestRow#ABSENT} if it is not a hole, because it then has
     * the same value as in the learned event.
     */
    int inputTokens;

    int outputTokens;
    int cachedTokens;
    int reasoningTokens;

    /** How many bytes of output the last match held. */
    int outputBytes;

    /** Whether the learned event, and so each match, holds reasoning and no answer. */
    boolean isReasoning;

    private byte[] learned = new byte[0];
    private int length;
    private int parsedSinceMatch;

    /** The role of each value in the learned event. Which values vary is remembered from one reply to the next. */
    private Role[] roles = new Role[0];

    private int[] bounds = new int[0];
    private boolean[] varies = new boolean[0];
    private int holes;
    private Role[] holeRoles = new Role[0];
    private int[] holeBounds = new int[0];

    void reset() {
        forget();
        parsedSinceMatch = 0;
    }

    void forget() {
        length = 0;
    }

    /** Also counts a miss, so it must be called exactly once for each event that goes to Jackson. */
    boolean isWorthLearning(int bytes) {
        return (++parsedSinceMatch <= MISSES_BEFORE_BACKING_OFF || parsedSinceMatch % EVENTS_BETWEEN_RETRIES == 0)
                && bytes <= MAX_BYTES;
    }

    /** Learns a whole event, blank line included. */
    void learn(byte[] bytes, int from, int to, Event event) {
        VariableValues values = event.values;
        isReasoning = !event.hasAnswer;
        if (!hasRolesOf(values)) {
            takeRolesOf(values);
        }
        holes = 0;
        for (int value = 0; value < roles.length; value++) {
            int start = values.start(value) - from;
            int end = values.end(value) - from;
            varies[value] |= length > 0
                    && !Arrays.equals(
                            bytes, from + start, from + end, learned, bounds[2 * value], bounds[2 * value + 1]);
            bounds[2 * value] = start;
            bounds[2 * value + 1] = end;
            if (varies[value] || roles[value].isOutput()) {
                holeBounds[2 * holes] = start;
                holeBounds[2 * holes + 1] = end;
                holeRoles[holes++] = roles[value];
            }
        }
        length = to - from;
        if (learned.length < length) {
            learned = new byte[length + SPARE_BYTES];
        }
        System.arraycopy(bytes, from, learned, 0, length);
    }

    private boolean hasRolesOf(VariableValues values) {
        boolean same = roles.length == values.count();
        for (int value = 0; same && value < roles.length; value++) {
            same = roles[value] == values.role(value);
        }
        return same;
    }

    private void takeRolesOf(VariableValues values) {
        roles = new Role[values.count()];
        Arrays.setAll(roles, values::role);
        bounds = new int[2 * roles.length];
        varies = new boolean[roles.length];
        holeRoles = roles.clone();
        holeBounds = bounds.clone();
        forget();
    }

    /**
     * Returns where the event at {@code from} ends if it matches the template, or else -1. The text of a matching event
     * is added to {@code kept}, still escaped.
     */
    int match(byte[] bytes, int from, int limit, @Nullable KeptText kept) throws BadReply {
        if (length == 0) {
            return -1;
        }
        int to = Math.min(limit, from + MAX_BYTES);
        inputTokens = RequestRow.ABSENT;
        outputTokens = RequestRow.ABSENT;
        cachedTokens = RequestRow.ABSENT;
        reasoningTokens = RequestRow.ABSENT;
        outputBytes = 0;
        if (kept != null) {
            kept.mark();
        }
        int at = from;
        int literal = 0;
        for (int hole = 0; hole < holes && at >= 0; hole++) {
            at = endOfLiteral(bytes, at, to, literal, holeBounds[2 * hole]);
            if (at >= 0) {
                at = endOfValue(holeRoles[hole], bytes, at, to, kept);
            }
            literal = holeBounds[2 * hole + 1];
        }
        if (at >= 0) {
            at = endOfLiteral(bytes, at, to, literal, length);
        }
        if (at >= 0) {
            parsedSinceMatch = 0;
        } else if (kept != null) {
            kept.resetToMark();
        }
        return at;
    }

    private int endOfLiteral(byte[] bytes, int at, int to, int literalFrom, int literalTo) {
        int end = at + literalTo - literalFrom;
        return end <= to && Arrays.equals(bytes, at, end, learned, literalFrom, literalTo) ? end : -1;
    }

    private int endOfValue(Role role, byte[] bytes, int at, int to, @Nullable KeptText kept) throws BadReply {
        if (role.isOutput()) {
            int end = JsonScan.endOfString(bytes, at, to, true);
            if (kept != null && end > at) {
                kept.append(role, bytes, at, end);
            }
            outputBytes += end - at;
            return end > at ? end : -1;
        }
        return switch (role) {
            case ANY_STRING -> JsonScan.endOfString(bytes, at, to, true);
            // Jackson is stricter about escaped surrogates in a key.
            case ANY_KEY -> JsonScan.endOfString(bytes, at, to, false);
            case ANY_NUMBER -> JsonScan.endOfNumber(bytes, at, to);
            case ANY_NUMBERS -> JsonScan.endOfNumbers(bytes, at, to);
            default -> endOfCount(role, bytes, at, to);
        };
    }

    private int endOfCount(Role role, byte[] bytes, int at, int to) {
        int end = JsonScan.endOfUnsignedInteger(bytes, at, to);
        int count = 0;
        for (int digit = at; digit < end; digit++) {
            count = 10 * count + bytes[digit] - '0';
        }
        if (role == Role.INPUT_TOKENS) {
            inputTokens = count;
        } else if (role == Role.OUTPUT_TOKENS) {
            outputTokens = count;
        } else if (role == Role.CACHED_TOKENS) {
            cachedTokens = count;
        } else if (role == Role.REASONING_TOKENS) {
            reasoningTokens = count;
        }
        return end - at > MAX_COUNT_DIGITS ? -1 : end;
    }
}
