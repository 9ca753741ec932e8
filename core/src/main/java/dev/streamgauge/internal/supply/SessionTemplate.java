package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.List;

/** What a load starts as one, made ahead of its clock: a request, a conversation or an agent's session. Immutable. */
public interface SessionTemplate {
    /** About how much of the heap it takes. */
    long bytesHeld();

    /** When a trace says that it is due; {@link RequestRow#ABSENT} if none does. */
    default long recordedNanos() {
        return RequestRow.ABSENT;
    }

    /** Fills in what is planned of its first request. */
    void plan(RequestRow first);

    /** It is called on a loop, so it may only join bytes. The same one can be begun many times. */
    ActiveSession begin(RequestRow first, long runSeed);

    /** One that has begun. Only one loop at a time calls it. */
    interface ActiveSession {
        Exchange first();

        /** The requests that this successful one sets off, each with the time at which it is due. */
        default List<Exchange> after(RequestRow ended) {
            return List.of();
        }
    }
}
