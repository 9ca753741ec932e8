package dev.streamgauge.internal.judge;

/**
 * One reason why a result does not pass, with the words that tell it to the user.
 *
 * @param growth by what factor the measurements must grow to remove an undecided miss; 0 if more of them would not
 */
public record Miss(Reason reason, String text, double growth) {
    public enum Reason {
        /** The point lacks a run, or a run was cut short. */
        INCOMPLETE,
        FAILED_REQUESTS,
        /** An accuracy check or a profiler did not work. */
        CHECK_FAILED,
        /** The server fell behind its load. */
        OVERLOADED,
        /** The requests were not sent at the rate that was asked for. */
        RATE_MISSED,
        /** Fewer sessions were in flight than the cap that was being tested. */
        CONCURRENCY_NOT_REACHED,
        LIMIT,
        /** A figure is beyond its limit, but the evidence does not show that it must be. */
        LIKELY_LIMIT,
        /** The figures look good, but the evidence does not show that they are. */
        UNPROVEN,
        /** The figures pass, but any load needs longer runs than these before it counts as a search's answer. */
        UNCONFIRMED,
        /** The requests stopped before a queue could have built. */
        TOO_SHORT
    }

    public Miss(Reason reason, String text) {
        this(reason, text, 0);
    }

    public boolean isUndecided() {
        return reason == Reason.LIKELY_LIMIT || looksGood();
    }

    /** Whether the point would pass if more measuring bore its figures out. */
    public boolean looksGood() {
        return reason == Reason.UNPROVEN || reason == Reason.UNCONFIRMED || reason == Reason.TOO_SHORT;
    }

    @Override
    public String toString() {
        return text;
    }
}
