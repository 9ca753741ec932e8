package dev.streamgauge.internal.judge;

/** One reason why a result does not pass, with the words that tell it to the user. */
public record Miss(Reason reason, String text) {
    public enum Reason {
        /** The point lacks a run, or a run was cut short. */
        INCOMPLETE,
        FAILED_REQUESTS,
        /** An accuracy check or a profiler did not work. */
        CHECK_FAILED,
        /** The server's queue only grew. */
        OVERLOADED,
        /** The requests were not sent at the rate that was asked for. */
        RATE_MISSED,
        /** Fewer sessions were in flight than the cap that was being tested. */
        CONCURRENCY_NOT_REACHED,
        LIMIT
    }

    @Override
    public String toString() {
        return text;
    }
}
