package dev.streamgauge.server;

/** A server did not start. */
public final class LaunchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The message should say what happened and what to do. */
    public LaunchException(String message) {
        super(message);
    }

    /** The message should say what happened and what to do. */
    public LaunchException(String message, Throwable cause) {
        super(message, cause);
    }
}
