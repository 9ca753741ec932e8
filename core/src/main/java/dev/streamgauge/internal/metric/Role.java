package dev.streamgauge.internal.metric;

import java.util.Locale;

/** What a member of a fleet does. */
public enum Role {
    /** It serves a request from its prompt to its last token. */
    WORKER,
    /** It reads the prompt, and hands the KV cache to a decode worker. */
    PREFILL,
    DECODE,
    ROUTER;

    /** Whether the member sees a request to its end. Each request has exactly one such worker. */
    public boolean finishesRequests() {
        return this == WORKER || this == DECODE;
    }

    /** Returns a name such as "worker 2" or "worker 1 (prefill)". Workers are numbered across the whole fleet. */
    public String nameOf(int number) {
        return "worker " + number + (this == WORKER ? "" : " (" + this + ")");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
