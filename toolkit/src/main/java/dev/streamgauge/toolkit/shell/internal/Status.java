package dev.streamgauge.toolkit.shell.internal;

/**
 * Holds the exit status of an interpreted command, which may be unknown.
 *
 * @param code a number, or the mark of an unknown
 * @param failed whether it is known not to be 0, which it may be although its number is unknown
 */
record Status(String code, boolean failed) {
    static final Status SUCCESS = of(0);
    static final Status FAILURE = of(1);

    static Status of(long code) {
        return new Status(Long.toString(code & 0xff), (code & 0xff) != 0);
    }

    static Status of(boolean holds) {
        return holds ? SUCCESS : FAILURE;
    }

    static Status unknown(String mark) {
        return new Status(mark, false);
    }

    boolean succeeded() {
        return code.equals("0");
    }

    boolean isDecided() {
        return failed || succeeded();
    }

    Status negated() {
        return isDecided() ? of(failed) : this;
    }

    /** Merges the statuses of two paths, when either may have run. */
    Status or(Status other, String mark) {
        return equals(other) ? this : new Status(mark, failed && other.failed);
    }
}
