package dev.streamgauge.result;

/** One second of a run. Streamgauge implements this. */
public interface TimelineSecond {
    /** The number of this second in the run, from 0. */
    int second();

    /** Requests sent in this second. */
    int sent();

    /** Requests that ended well in this second. */
    int successful();

    /** Requests that failed in this second. */
    int failed();

    /** The most requests in flight at one instant. */
    int peakConcurrency();

    /** Tokens of successful requests, spread over the seconds in which their events came. */
    long outputTokens();
}
