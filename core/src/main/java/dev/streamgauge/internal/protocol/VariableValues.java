package dev.streamgauge.internal.protocol;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Lists the strings and numbers of one event that could change without changing what kind of event it is, with their
 * positions. A dialect marks them just by reading or skipping them, so the fast path needs no knowledge of any API.
 */
public final class VariableValues {
    /** Beyond this many values, only output is recorded. */
    private static final int MAX_VALUES = 512;

    /** Says what another event may have in a value's place. */
    public enum Role {
        /** Only the same bytes, because the dialect looked at them. */
        FIXED,
        /** Any non-empty string of answer text. */
        TEXT,
        /** Any non-empty string of reasoning. */
        REASONING,
        /**
         * Any non-empty output that is not part of the reply's text: a tool call's arguments, or a choice after the
         * first.
         */
        ARGUMENTS,
        ANY_STRING,
        ANY_KEY,
        ANY_NUMBER,
        /** One or more numbers at the start of a list. */
        ANY_NUMBERS,
        INPUT_TOKENS,
        OUTPUT_TOKENS,
        CACHED_TOKENS,
        REASONING_TOKENS;

        public boolean isCount() {
            return this == INPUT_TOKENS || this == OUTPUT_TOKENS || this == CACHED_TOKENS || this == REASONING_TOKENS;
        }

        public boolean isOutput() {
            return this == TEXT || this == REASONING || this == ARGUMENTS;
        }
    }

    private Role[] roles = new Role[16];

    /**
     * Each value's index among the event's keys, strings and numbers, until {@link #locate} replaces it with the
     * value's start.
     */
    private int[] starts = new int[16];

    private int[] ends = new int[16];
    private int count;

    public int count() {
        return count;
    }

    public Role role(int value) {
        return roles[value];
    }

    /** Returns where a value starts in the buffer that was parsed. A string's quotes are left out. */
    public int start(int value) {
        return starts[value];
    }

    public int end(int value) {
        return ends[value];
    }

    /** Returns how many bytes the output takes in the JSON, with its escapes. */
    int outputBytes() {
        int bytes = 0;
        for (int value = 0; value < count; value++) {
            bytes += roles[value].isOutput() ? ends[value] - starts[value] : 0;
        }
        return bytes;
    }

    void clear() {
        count = 0;
    }

    /** Records a value. If the value is recorded twice, it keeps its first role. */
    void add(int ordinal, Role role) {
        if ((count > 0 && starts[count - 1] == ordinal) || (count >= MAX_VALUES && !role.isOutput())) {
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

    /** Gives another role to each output value from the index {@code from} on. */
    void changeOutputRole(int from, Role role) {
        for (int value = from; value < count; value++) {
            if (roles[value].isOutput()) {
                roles[value] = role;
            }
        }
    }

    /** Finds the positions of the recorded values. Jackson has already accepted the JSON, so nothing needs checking. */
    void locate(ByteBuffer json, int from) {
        int added = count;
        count = 0;
        int at = from;
        int ordinal = 0;
        for (int next = 0; next < added; ordinal++) {
            byte first = json.get(at);
            while (first != '"' && first != '-' && (first < '0' || first > '9')) {
                first = json.get(++at);
            }
            int start = first == '"' ? at + 1 : at;
            int end = first == '"' ? endOfString(json, start) : endOfNumber(json, start);
            at = first == '"' ? end + 1 : end;
            if (ordinal == starts[next]) {
                setBounds(json, roles[next++], start, end);
            }
        }
    }

    private void setBounds(ByteBuffer json, Role role, int start, int end) {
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
