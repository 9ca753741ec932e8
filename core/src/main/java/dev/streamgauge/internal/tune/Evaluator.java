package dev.streamgauge.internal.tune;

import dev.streamgauge.bench.Point;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Measures candidates for {@link Tuning}. A candidate is known by its index in {@link #candidates}, and the first is the baseline. */
public interface Evaluator {
    /**
     * One combination of parameters that the tuner may choose.
     *
     * @param server equal for candidates that need no new start between them
     * @param gpus how many its server has; 0 if that is not known
     */
    record Candidate(Map<String, String> params, Object server, int gpus) {}

    List<Candidate> candidates();

    /** Whether this many forks of the candidate, or its failure, are already stored. */
    boolean isStored(int candidate, int forks);

    /** Measures the candidate until it has this many forks, and returns them all. */
    Point measure(int candidate, int forks);

    /** Whether the runs of a candidate's later forks are longer than those of its first, so that the two cannot be compared. */
    default boolean lengthensLaterForks(int candidate) {
        return false;
    }

    /** How many servers have been started, those of an earlier attempt included. */
    int starts();

    /** The time that has been spent, that of an earlier attempt included. */
    Duration spent();
}
