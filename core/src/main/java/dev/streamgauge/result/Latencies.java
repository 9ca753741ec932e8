package dev.streamgauge.result;

import java.time.Duration;

/**
 * The samples of one latency, from successful requests. Immutable.
 *
 * <p>With no samples there is no figure, so every statistic throws {@link java.util.NoSuchElementException}; see {@link #isEmpty}.
 *
 * <p>Streamgauge implements this.
 */
public interface Latencies {
    /** How many samples there are. */
    long count();

    /** Whether there are no samples, and so no statistics. */
    default boolean isEmpty() {
        return count() == 0;
    }

    /** The exact arithmetic mean. */
    Duration mean();

    /** The population form, as in vLLM. */
    Duration standardDeviation();

    /**
     * Interpolates between the two nearest samples, as NumPy does. Exact, except that ITL samples keep four digits.
     *
     * @param percent from 0 to 100
     */
    Duration percentile(double percent);

    /** The 50th percentile. */
    default Duration median() {
        return percentile(50);
    }

    /** The shortest sample. */
    default Duration min() {
        return percentile(0);
    }

    /** The longest sample. */
    default Duration max() {
        return percentile(100);
    }
}
