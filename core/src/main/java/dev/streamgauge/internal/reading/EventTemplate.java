package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.protocol.VariableValues;
import dev.streamgauge.internal.protocol.VariableValues.Role;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds an event that Jackson has parsed, with a hole for its text, for its token counts and for each other value that has been seen to
 * vary. A later event that has the same bytes around valid values has the same meaning, so it needs no parsing. It is matched where
 * it lies in the socket's buffer.
 */
final class EventTemplate {
    /** The meaning of a matching event. Each match puts its own counts and length of output here. */
    final Event event;

    final boolean hasCounts;

    private final byte[] learned;

    /** Each value that could vary has a role, and a start and an end in {@link #learned}. */
    private final Role[] roles;

    private final int[] bounds;
    private final boolean[] isHole;

    /** There is a literal before each hole, and one after the last. */
    private final Literal[] literals;

    private final Role[] holes;

    /** Learns a whole event, blank line included, and takes over its parsed form. {@code offset} is where the event lay when it was parsed. */
    EventTemplate(byte[] learned, int offset, Event event, Iterable<EventTemplate> known) {
        VariableValues values = event.values;
        this.learned = learned;
        this.event = event;
        this.hasCounts = event.countsKnown() > 0;
        this.roles = new Role[values.count()];
        this.bounds = new int[2 * roles.length];
        this.isHole = new boolean[roles.length];
        for (int value = 0; value < roles.length; value++) {
            roles[value] = values.role(value);
            bounds[2 * value] = values.start(value) - offset;
            bounds[2 * value + 1] = values.end(value) - offset;
            isHole[value] = roles[value].isOutput() || roles[value].isCount();
        }
        for (EventTemplate earlier : known) {
            if (hasShapeOf(earlier)) {
                addHolesFrom(earlier);
            }
        }
        int[] varying =
                IntStream.range(0, roles.length).filter(value -> isHole[value]).toArray();
        this.holes = Arrays.stream(varying).mapToObj(value -> roles[value]).toArray(Role[]::new);
        this.literals = new Literal[varying.length + 1];
        for (int i = 0; i < literals.length; i++) {
            literals[i] = new Literal(
                    learned,
                    i == 0 ? 0 : bounds[2 * varying[i - 1] + 1],
                    i == varying.length ? learned.length : bounds[2 * varying[i]]);
        }
    }

    /** Returns whether the two events differ only in values that could be holes. */
    boolean hasShapeOf(EventTemplate other) {
        return Arrays.equals(roles, other.roles)
                && IntStream.rangeClosed(0, roles.length).allMatch(value -> isSameBetween(other, 2 * value - 1));
    }

    private void addHolesFrom(EventTemplate earlier) {
        for (int value = 0; value < roles.length; value++) {
            isHole[value] |= earlier.isHole[value] || !isSameBetween(earlier, 2 * value);
        }
    }

    /** Compares the bytes from one bound to the next. The event's start and end count as bounds before the first and after the last. */
    private boolean isSameBetween(EventTemplate other, int bound) {
        return Arrays.equals(
                learned,
                position(bound),
                position(bound + 1),
                other.learned,
                other.position(bound),
                other.position(bound + 1));
    }

    private int position(int bound) {
        if (bound < 0) {
            return 0;
        }
        return bound < bounds.length ? bounds[bound] : learned.length;
    }

    /** Returns where the event at {@code from} ends if it matches, or else -1. The text of a matching event is added to {@code kept}, still escaped. */
    int match(ByteBuffer bytes, int from, int limit, @Nullable KeptText kept) throws BadReply {
        int to = limit - from > EventTemplates.MAX_EVENT_BYTES ? from + EventTemplates.MAX_EVENT_BYTES : limit;
        event.outputBytes = 0;
        if (kept != null) {
            kept.mark();
        }
        int at = literals[0].endIn(bytes, from, to);
        for (int hole = 0; hole < holes.length && at >= 0; hole++) {
            at = endOfValue(holes[hole], bytes, at, to, kept);
            if (at >= 0) {
                at = literals[hole + 1].endIn(bytes, at, to);
            }
        }
        if (at < 0 && kept != null) {
            kept.resetToMark();
        }
        return at;
    }

    private int endOfValue(Role role, ByteBuffer bytes, int at, int to, @Nullable KeptText kept) throws BadReply {
        if (role.isOutput()) {
            int end = JsonScan.endOfString(bytes, at, to, true);
            if (kept != null && end > at) {
                kept.append(role, bytes, at, end);
            }
            event.outputBytes += end - at;
            return end > at ? end : -1;
        }
        return switch (role) {
            case ANY_STRING -> JsonScan.endOfString(bytes, at, to, true);
            // Jackson is stricter about escaped surrogates in a key.
            case ANY_KEY -> JsonScan.endOfString(bytes, at, to, false);
            case ANY_NUMBER -> JsonScan.endOfNumber(bytes, at, to);
            case ANY_NUMBERS -> JsonScan.endOfNumbers(bytes, at, to);
            default -> endOfCount(role, bytes, at);
        };
    }

    /** A count of eight digits or more is left to Jackson. One that runs past the event's end fails at the literal after it. */
    private int endOfCount(Role role, ByteBuffer bytes, int at) {
        long word = EightBytes.at(bytes, at);
        int digits = EightBytes.before(EightBytes.nonDigits(word));
        if (digits == 0 || digits == Long.BYTES || (digits > 1 && (byte) word == '0')) {
            return -1;
        }
        int count = 0;
        for (int i = 0; i < digits; i++, word >>>= Byte.SIZE) {
            count = 10 * count + ((int) word & 0xf);
        }
        if (role == Role.INPUT_TOKENS) {
            event.inputTokens = count;
        } else if (role == Role.OUTPUT_TOKENS) {
            event.outputTokens = count;
        } else if (role == Role.CACHED_TOKENS) {
            event.cachedTokens = count;
        } else {
            event.reasoningTokens = count;
        }
        return at + digits;
    }
}
