package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.List;

/**
 * A unit of load that is encoded in advance and started as one: a single request, a conversation or an agent's session.
 * It is immutable, so it can be started many times.
 */
public interface SessionTemplate {
    /** Returns an estimate of the heap that this template takes. */
    long bytesHeld();

    /** Returns the due time that a trace recorded, or {@link RequestRow#ABSENT} if there is none. */
    default long recordedNanos() {
        return RequestRow.ABSENT;
    }

    /** One of a session's requests. For a custom API its body is only its prompt, as a JSON string. */
    record Draft(List<byte[]> body, int maxOutputTokens) {}

    /** Returns a draft for each request that the session may send. A body that depends on the replies is empty. */
    List<Draft> drafts();

    /** Fills in the planned values of the first request's row. */
    void plan(RequestRow first);

    /** Starts a session. It is called on an event loop, so it may only join bytes that are already encoded. */
    ActiveSession begin(RequestRow first, long runSeed);

    /** A session that has started. Only one event loop at a time calls it. */
    interface ActiveSession {
        Exchange first();

        /** Returns the requests that follow a successful one, each with the time at which it is due. */
        default List<Exchange> after(RequestRow ended) {
            return List.of();
        }
    }
}
