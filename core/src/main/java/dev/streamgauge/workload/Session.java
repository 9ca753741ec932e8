package dev.streamgauge.workload;

/** A single request or a whole conversation that is about to be made ready. Streamgauge implements this, and may add methods. */
public interface Session {
    /** Its place in its workload, from 0, as {@code RequestResult.index} gives it. Warm-ups are numbered apart. */
    int index();

    /** A UUID that no other session of any run has. The turns of a conversation share it. */
    String sessionId();

    /** Whether it is one of the unmeasured warm-up requests. */
    boolean isWarmup();
}
