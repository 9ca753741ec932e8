package dev.streamgauge.server;

import org.jspecify.annotations.Nullable;

/** Signals that a server did not start. Nothing is left running. */
public final class LaunchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean missing;

    /** The message should say what happened and what to do. */
    public LaunchException(String message) {
        this(message, null, false);
    }

    /** The message should say what happened and what to do. */
    public LaunchException(String message, Throwable cause) {
        this(message, cause, false);
    }

    private LaunchException(String message, @Nullable Throwable cause, boolean missing) {
        super(message, cause);
        this.missing = missing;
    }

    /** Creates the exception for a machine that lacks the engine or the GPUs. */
    public static LaunchException missing(String message) {
        return new LaunchException(message, null, true);
    }

    /** Whether this machine lacks the engine or the GPUs, which is a reason to skip a test and not to fail it. */
    public boolean isMissingRequirement() {
        return missing;
    }
}
