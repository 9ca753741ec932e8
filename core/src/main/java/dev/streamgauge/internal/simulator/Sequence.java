package dev.streamgauge.internal.simulator;

/** Represents one request to the simulator's engines, which schedule it and generate its tokens. */
interface Sequence {
    /** Returns how many of the prompt's tokens need prefill. */
    int promptTokens();

    /** Returns how many tokens of the KV cache the sequence occupies while it runs. */
    default long contextTokens() {
        return promptTokens();
    }

    /** Notes that the sequence is in a batch. It is called for each step of its prefill. */
    default void scheduled() {}

    /** Generates this many more tokens, or as many as the sequence still needs. */
    void generate(int tokens);

    /** Whether the sequence has all its tokens or has been dropped. */
    boolean isFinished();
}
