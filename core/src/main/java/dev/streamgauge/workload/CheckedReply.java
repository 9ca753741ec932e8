package dev.streamgauge.workload;

import dev.streamgauge.result.RequestResult;

/** A reply that has arrived whole, as a {@link Workload#check check} sees it. Streamgauge implements this, and may add methods. */
public interface CheckedReply {
    /** The answer, without any reasoning. */
    String text();

    /** The request's timings, token counts, status and kept headers. */
    RequestResult request();
}
