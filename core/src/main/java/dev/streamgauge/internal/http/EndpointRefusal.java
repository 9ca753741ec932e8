package dev.streamgauge.internal.http;

/**
 * Thrown before a run when every request would fail, so that none is sent. {@code LoadTest} reports it as an
 * {@code EndpointException}.
 */
public final class EndpointRefusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Whether the server was unreachable or not ready, as opposed to a setting being wrong. */
    public final boolean unavailable;

    public EndpointRefusal(boolean unavailable, String message) {
        super(message);
        this.unavailable = unavailable;
    }
}
