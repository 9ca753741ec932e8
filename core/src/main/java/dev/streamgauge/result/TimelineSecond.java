package dev.streamgauge.result;

/** One second of a run. */
public interface TimelineSecond {
    /** From 0. */
    int second();

    int sent();

    int succeeded();

    int failed();

    /** The most requests in flight at one instant. */
    int peakConcurrency();

    /** Tokens of successful requests, spread over the seconds in which their events came. */
    long outputTokens();
}
