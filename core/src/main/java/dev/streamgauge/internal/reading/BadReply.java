package dev.streamgauge.internal.reading;

import dev.streamgauge.result.FailureKind;

/**
 * Thrown while a reply is read, to say that the request has failed and why. It has no stack trace, because the fault is
 * not in Streamgauge's code.
 */
public final class BadReply extends Exception {
    private static final long serialVersionUID = 1;

    private final transient FailureKind kind;

    BadReply(FailureKind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    static BadReply malformed(String message) {
        return new BadReply(FailureKind.MALFORMED, message);
    }

    public FailureKind kind() {
        return kind;
    }
}
