package dev.streamgauge.spi;

import dev.streamgauge.internal.process.Programs;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Reads the GPUs of a machine through its platform's management tool. */
public interface GpuReader {
    /**
     * Runs a management tool with these variables and no others, for a minute at most, and returns what it printed.
     *
     * @throws IOException if it is not on their PATH, fails or does not end
     */
    static String run(Map<String, String> environment, String... command) throws IOException {
        return Programs.output(environment, command);
    }

    /**
     * The cards that the server can see, in the order in which it numbers them.
     *
     * @throws IOException if there is no tool, or the cards cannot be told apart
     */
    List<Gpu> visible() throws IOException;

    /** A fresh reading of every card, in any order. */
    List<Gpu> sample() throws IOException;

    /** The driver's version; empty if it is not known. */
    default String driver() {
        return "";
    }

    /** Describes the processes that use a card, for an error message; empty if the tool cannot say. */
    default String users(Gpu gpu) {
        return "";
    }

    /** The total power draw of these cards in watts; NaN if it is not known for one of them. */
    default double watts(List<Gpu> cards) {
        return cards.stream().mapToDouble(Gpu::watts).sum();
    }

    /** Whether one of the cards has the same power meter as a card that is not among them. */
    default boolean sharesAMeter(List<Gpu> cards) {
        return false;
    }
}
