package dev.streamgauge.internal.scenario;

import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds a point's numbers of forks, warm-up iterations and measured iterations. A count of -1 is unset, and is taken from the next source
 * in this order: the runner, the method, the class, the default.
 */
public record Counts(int forks, int warmups, int iterations) {
    public static final Counts UNSET = new Counts(-1, -1, -1);
    public static final Counts DEFAULT = new Counts(3, 1, 3);

    public Counts or(Counts fallback) {
        return new Counts(
                forks < 0 ? fallback.forks : forks,
                warmups < 0 ? fallback.warmups : warmups,
                iterations < 0 ? fallback.iterations : iterations);
    }

    /** One measured iteration. Both numbers count from 1. */
    public record Slot(int fork, int iteration) {}

    public Stream<Slot> slotsOf(int fork) {
        return IntStream.rangeClosed(1, fork <= forks ? iterations : 0)
                .mapToObj(iteration -> new Slot(fork, iteration));
    }

    public Stream<Slot> slots() {
        return IntStream.rangeClosed(1, forks).boxed().flatMap(this::slotsOf);
    }
}
