package dev.streamgauge.workload.internal;

/** A dataset whose size is the default number of requests. */
public interface Finite {
    int size();

    /** Differs between datasets with different requests. */
    String digest();
}
