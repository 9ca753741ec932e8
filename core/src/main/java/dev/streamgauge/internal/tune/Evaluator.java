package dev.streamgauge.internal.tune;

import dev.streamgauge.bench.Point;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Measures a tuner's candidates. They are known by their index in {@link #candidates}, and the first is the starting one. */
public interface Evaluator {
    /**
     * One combination of parameters that the tuner may choose.
     *
     * @param server equal for candidates that need no new start between them
     * @param gpus how many its server has; 0 if that is not known
     */
    record Candidate(Map<String, String> params, Object server, int gpus) {}

    List<Candidate> candidates();

    /** Whether so many forks of the candidate, or its failure, are already stored. */
    boolean isStored(int candidate, int forks);

    /** Gives the candidate so many forks. */
    Point measure(int candidate, int forks);

    /** How many servers have been started, those of an earlier attempt included. */
    int starts();

    /** The time that has been spent, that of an earlier attempt included. */
    Duration spent();
}
