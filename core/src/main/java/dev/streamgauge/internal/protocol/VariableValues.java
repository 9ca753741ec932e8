package dev.streamgauge.internal.protocol;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The strings and numbers of one event that could be otherwise without changing what kind of event it is, and where they
 * lie. A dialect marks them just by reading or skipping them, so the fast path needs no knowledge of any API.
 */
public final class VariableValues {
    /** Beyond this, only texts are noted. */
    private static final int MAX_NOTED = 512;

    /** What may stand in a value's place. */
    public enum Role {
        /** Only the same bytes, since the dialect looked at them. */
        FIXED,
        /** Any string of output but an empty one. */
        TEXT,
        /** The same, of reasoning. */
        REASONING,
        /** The same, of output that is no part of a reply's text: a tool call's arguments, or a choice after the first. */
        ARGUMENTS,
        ANY_STRING,
        ANY_KEY,
        ANY_NUMBER,
        /** One or more, at the start of a list. */
        ANY_NUMBERS,
        INPUT_TOKENS,
        OUTPUT_TOKENS,
        CACHED_TOKENS,
        REASONING_TOKENS;

        public boolean isOutput() {
            return this == TEXT || this == REASONING || this == ARGUMENTS;
        }
    }

    private Role[] roles = new Role[16];

    /** Which of the event's keys, strings and numbers each one is, and later where it starts. */
    private int[] starts = new int[16];

    private int[] ends = new int[16];
    private int count;

    public int count() {
        return count;
    }

    public Role role(int value) {
        return roles[value];
    }

    /** A position in the buffer that was parsed. A string's quotes are left out. */
    public int start(int value) {
        return starts[value];
    }

    public int end(int value) {
        return ends[value];
    }

    /** How many bytes the output takes as it stands in the JSON. */
    public int outputBytes() {
        int bytes = 0;
        for (int value = 0; value < count; value++) {
            bytes += roles[value].isOutput() ? ends[value] - starts[value] : 0;
        }
        return bytes;
    }

    void clear() {
        count = 0;
    }

    /** The first role that a value gets is the one that it keeps. */
    void note(int ordinal, Role role) {
        if ((count > 0 && starts[count - 1] == ordinal) || (count >= MAX_NOTED && !role.isOutput())) {
            return;
        }
        if (count == roles.length) {
            roles = Arrays.copyOf(roles, 2 * count);
            starts = Arrays.copyOf(starts, 2 * count);
            ends = Arrays.copyOf(ends, 2 * count);
        }
        roles[count] = role;
        starts[count++] = ordinal;
    }

    /** Gives another role to the output that has been noted since there were {@code from} values. */
    void recast(int from, Role role) {
        for (int value = from; value < count; value++) {
            roles[value] = roles[value].isOutput() ? role : roles[value];
        }
    }

    /** Finds the noted values in JSON that Jackson has accepted, so that nothing needs checking. */
    void locate(ByteBuffer json, int from) {
        int noted = count;
        count = 0;
        int at = from;
        int ordinal = 0;
        for (int next = 0; next < noted; ordinal++) {
            byte first = json.get(at);
            while (first != '"' && first != '-' && (first < '0' || first > '9')) {
                first = json.get(++at);
            }
            int start = first == '"' ? at + 1 : at;
            int end = first == '"' ? endOfString(json, start) : endOfNumber(json, start);
            at = first == '"' ? end + 1 : end;
            if (ordinal == starts[next]) {
                place(json, roles[next++], start, end);
            }
        }
    }

    private void place(ByteBuffer json, Role role, int start, int end) {
        boolean isNumber = role == Role.ANY_NUMBER;
        if (isNumber && count > 0 && roles[count - 1] == Role.ANY_NUMBERS && isComma(json, ends[count - 1], start)) {
            ends[count - 1] = end;
        } else if (role != Role.FIXED) {
            roles[count] = isNumber && json.get(start - 1) == '[' ? Role.ANY_NUMBERS : role;
            starts[count] = start;
            ends[count++] = end;
        }
    }

    private static boolean isComma(ByteBuffer json, int from, int to) {
        return json.get(from) == ',' && (to == from + 1 || (to == from + 2 && json.get(from + 1) == ' '));
    }

    private static int endOfString(ByteBuffer json, int from) {
        int at = from;
        for (byte next = json.get(at); next != '"'; next = json.get(at)) {
            at += next == '\\' ? 2 : 1;
        }
        return at;
    }

    private static int endOfNumber(ByteBuffer json, int from) {
        int at = from;
        while ("0123456789-+.eE".indexOf(json.get(at)) >= 0) {
            at++;
        }
        return at;
    }
}
