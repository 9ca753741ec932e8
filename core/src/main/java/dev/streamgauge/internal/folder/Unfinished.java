package dev.streamgauge.internal.folder;

/** Why a point lacks iterations. One that is {@code skipped} was listed and meant not to run. */
public record Unfinished(boolean skipped, String reason) {
    public static Unfinished failed(String reason) {
        return new Unfinished(false, reason);
    }

    @Override
    public String toString() {
        return (skipped ? "skipped: " : "") + reason;
    }
}
