package dev.streamgauge.internal.simulator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Models continuous batching with chunked prefill: it chooses each step's batch and computes how long the step takes.
 * It has no clock and no thread, and {@link BatchEngine} drives it.
 */
public final class BatchScheduler {
    public record Costs(long baseNanos, long perSequenceNanos, long perPromptTokenNanos) {}

    private final Costs costs;
    private final int maxNumSeqs;
    private final int maxNumBatchedTokens;
    private final long kvCacheTokens;
    private final Deque<Sequence> waiting = new ArrayDeque<>();
    private final List<Sequence> generating = new ArrayList<>();
    /** How much of the first waiting prompt earlier steps have covered. */
    private int prefilled;

    /** {@code kvCacheTokens} is 0 for no limit. */
    BatchScheduler(Costs costs, int maxNumSeqs, int maxNumBatchedTokens, int kvCacheTokens) {
        this.kvCacheTokens = kvCacheTokens == 0 ? Long.MAX_VALUE : kvCacheTokens;
        this.costs = costs;
        this.maxNumSeqs = maxNumSeqs;
        this.maxNumBatchedTokens = maxNumBatchedTokens;
    }

    void add(Sequence sequence) {
        waiting.add(sequence);
    }

    long heldTokens() {
        long held = 0;
        for (Sequence sequence : generating) {
            held += sequence.contextTokens();
        }
        return held;
    }

    int waiting() {
        return waiting.size();
    }

    int running() {
        return generating.size();
    }

    boolean isIdle() {
        return waiting.isEmpty() && generating.isEmpty();
    }

    /** Chooses the next batch, and returns how long it takes in nanoseconds. */
    long beginStep() {
        int decoding = generating.size();
        int promptTokens = 0;
        long freeKvTokens = kvCacheTokens - heldTokens();
        while (!waiting.isEmpty() && generating.size() < maxNumSeqs && decoding + promptTokens < maxNumBatchedTokens) {
            Sequence next = waiting.element();
            freeKvTokens -= next.isFinished() ? 0 : next.contextTokens();
            if (freeKvTokens < 0) {
                break;
            }
            int taken = next.isFinished()
                    ? 0
                    : Math.min(next.promptTokens() - prefilled, maxNumBatchedTokens - decoding - promptTokens);
            next.scheduled();
            promptTokens += taken;
            prefilled += taken;
            if (next.isFinished() || prefilled == next.promptTokens()) {
                prefilled = 0;
                waiting.remove();
                if (!next.isFinished()) {
                    generating.add(next);
                }
            }
        }
        return costs.baseNanos() + decoding * costs.perSequenceNanos() + promptTokens * costs.perPromptTokenNanos();
    }

    /** Gives a token to each sequence in the batch, including the sequences whose prefill finished in this step. */
    void endStep() {
        generating.forEach(sequence -> sequence.generate(1));
        generating.removeIf(Sequence::isFinished);
    }
}
