package dev.streamgauge.load;

/** The checks before a run found that it could not work. Nothing was measured. */
public final class EndpointException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean unavailable;

    EndpointException(boolean unavailable, String message) {
        super(message);
        this.unavailable = unavailable;
    }

    /** True if the server was unreachable or not ready, so that the same call may work later; false for a wrong setting. */
    public boolean isUnavailable() {
        return unavailable;
    }
}
