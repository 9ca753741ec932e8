package dev.streamgauge.bench;

/** How often a point is run. -1 leaves a count to the next source: the runner, the method, the class, the default. */
record Counts(int forks, int warmups, int iterations) {
    static final Counts UNSET = new Counts(-1, -1, -1);
    static final Counts DEFAULT = new Counts(3, 1, 3);

    Counts or(Counts fallback) {
        return new Counts(
                forks < 0 ? fallback.forks : forks,
                warmups < 0 ? fallback.warmups : warmups,
                iterations < 0 ? fallback.iterations : iterations);
    }
}
