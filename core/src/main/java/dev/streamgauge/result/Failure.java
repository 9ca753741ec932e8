package dev.streamgauge.result;

/** How one request failed. Streamgauge implements this. */
public interface Failure {
    /** What a result counts it under. */
    FailureKind kind();

    /** Never blank. It holds the server's own words, if any, with secrets removed. */
    String message();
}
