package dev.streamgauge.workload;

/** One request to a {@link CustomApi}, from which its body is made. Streamgauge implements this, and may add methods. */
public interface Turn extends Session {
    /** Which turn of its conversation it is, from 1. A single request is turn 1. */
    int number();

    /** What the user says in this turn. The service keeps the history. */
    String text();

    /** The token limit that the dataset gives this turn's reply. It has an effect only if the body passes it on. */
    int maxOutputTokens();
}
