package dev.streamgauge.internal.samples;

import dev.streamgauge.result.Failure;
import dev.streamgauge.result.FailureKind;

/** Implements {@link Failure} for a failed {@link RequestRow}. */
public record FailureRow(FailureKind kind, String message) implements Failure {
    /** Marks the row of a request whose user gave up. Such a request did not succeed, but no result counts or shows it as a failure. */
    public static final FailureRow CANCELLED = new FailureRow(FailureKind.named("cancelled"), "its user gave up");

    @Override
    public String toString() {
        return kind + ": " + message;
    }
}
