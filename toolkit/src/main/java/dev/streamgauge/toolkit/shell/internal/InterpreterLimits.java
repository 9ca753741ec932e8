package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;

/**
 * Counts the interpreter's work and nesting depth, and refuses a script that exceeds a limit, such as one with a huge
 * loop or endless recursion.
 */
final class InterpreterLimits {
    static final int WORK_PER_STATEMENT = 200;
    private static final long MAX_WORK = 100_000_000;
    private static final int MAX_DEPTH = 200;
    private static final int MAX_INVOCATIONS = 40_000;

    private int depth;
    private long work;

    void spend(int line, long amount) {
        work += amount;
        if (isSpent() || depth > MAX_DEPTH) {
            work = MAX_WORK + 1;
            throw new ScriptException(
                    line,
                    "the script does not end within the limit of " + Text.count(MAX_WORK / WORK_PER_STATEMENT, "step")
                            + ", " + Text.count(MAX_INVOCATIONS, "command") + " and a depth of " + MAX_DEPTH
                            + "; shorten its loops");
        }
    }

    void requireFewInvocations(int line, int count) {
        spend(line, count > MAX_INVOCATIONS ? MAX_WORK + 1 : 0);
    }

    /** Runs a step that may contain other steps, one level deeper. */
    void nested(int line, long amount, Runnable step) {
        spend(line, amount);
        depth++;
        try {
            step.run();
        } finally {
            depth--;
        }
    }

    boolean isSpent() {
        return work > MAX_WORK;
    }
}
