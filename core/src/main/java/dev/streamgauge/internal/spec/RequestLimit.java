package dev.streamgauge.internal.spec;

/**
 * A limit on the size of a request, besides the server's context.
 *
 * @param countsOutput whether it is on input and output together, and not on the prompt alone
 * @param isCertain false if it holds for some versions only, and the version is not known yet
 * @param reason why it holds and how to lift it, as a clause
 */
public record RequestLimit(int tokens, boolean countsOutput, boolean isCertain, String reason) {}
