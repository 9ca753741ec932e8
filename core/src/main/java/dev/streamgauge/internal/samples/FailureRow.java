package dev.streamgauge.internal.samples;

import dev.streamgauge.result.Failure;
import dev.streamgauge.result.FailureKind;

/** Implements {@link Failure} for a failed {@link RequestRow}. */
public record FailureRow(FailureKind kind, String message) implements Failure {
    @Override
    public String toString() {
        return kind + ": " + message;
    }
}
