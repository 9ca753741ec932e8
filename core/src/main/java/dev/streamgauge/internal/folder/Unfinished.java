package dev.streamgauge.internal.folder;

/** Says why a point in a sweep's index lacks iterations. The point either failed or was {@code skipped} on purpose. */
public record Unfinished(boolean skipped, String reason) {
    public static Unfinished failed(String reason) {
        return new Unfinished(false, reason);
    }

    @Override
    public String toString() {
        return (skipped ? "skipped: " : "") + reason;
    }
}
