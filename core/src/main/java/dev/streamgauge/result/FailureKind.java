package dev.streamgauge.result;

import org.jspecify.annotations.Nullable;

/** Why a request failed. Later versions may add kinds, so this is not an enum; compare with {@code equals}. */
public final class FailureKind {
    /** No connection could be made, or its TLS handshake failed. */
    public static final FailureKind CONNECT = new FailureKind("connect");
    /** The status was 429. */
    public static final FailureKind RATE_LIMITED = new FailureKind("rate-limited");
    /** The server said that the request does not fit its context. */
    public static final FailureKind CONTEXT_OVERFLOW = new FailureKind("context-overflow");

    /** The status was neither 200 nor 429, for any other reason. */
    public static final FailureKind HTTP_STATUS = new FailureKind("http-status");
    /** A 200 reply held an error object, or finished with the reason "error" or "abort". */
    public static final FailureKind SERVER_ERROR = new FailureKind("server-error");
    /** A 200 reply held no output. */
    public static final FailureKind EMPTY = new FailureKind("empty");
    /** The stream ended with neither a finish reason nor {@code [DONE]}. */
    public static final FailureKind TRUNCATED = new FailureKind("truncated");
    /** The connection closed before any reply. */
    public static final FailureKind NO_REPLY = new FailureKind("no-reply");
    /** The reply was not valid HTTP or JSON. */
    public static final FailureKind MALFORMED = new FailureKind("malformed");
    /** The reply arrived whole, and did not pass one of the workload's checks. The failure's message names the check. */
    public static final FailureKind CHECK = new FailureKind("check");

    /** The first token, or the next event, did not come in time. */
    public static final FailureKind TIMEOUT = new FailureKind("timeout");
    /** The request was in flight when the run was stopped. */
    public static final FailureKind UNFINISHED = new FailureKind("unfinished");
    /** This machine ran out of something, such as file descriptors. The server is not at fault. */
    public static final FailureKind CLIENT = new FailureKind("client");

    private final String name;

    private FailureKind(String name) {
        this.name = name;
    }

    /** The kind with this name, which may come from a later version's file. */
    public static FailureKind named(String name) {
        return new FailureKind(name);
    }

    /** As tables and files spell it, such as {@code server-error}. */
    public String name() {
        return name;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FailureKind that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
