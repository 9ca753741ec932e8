package dev.streamgauge.result;

/** How one request failed. */
public interface Failure {
    FailureKind kind();

    /** Never blank. It holds the server's own words, if any, with secrets removed. */
    String message();
}
