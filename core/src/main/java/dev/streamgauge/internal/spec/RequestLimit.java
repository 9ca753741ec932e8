package dev.streamgauge.internal.spec;

/**
 * Describes an engine's limit on the size of a request, other than its context length. The engine's launcher states
 * these limits, and a workload's lengths are checked against them.
 *
 * @param countsOutput whether it is on input and output together, and not on the prompt alone
 * @param isCertain false if it holds for some versions only, and the version is not known yet
 * @param reason why it holds and how to lift it, as a clause
 */
public record RequestLimit(int tokens, boolean countsOutput, boolean isCertain, String reason) {}
