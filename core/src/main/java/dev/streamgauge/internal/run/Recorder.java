package dev.streamgauge.internal.run;

import dev.streamgauge.internal.measure.ClientScores;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.samples.WindowAccumulator;
import dev.streamgauge.result.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Collects a window of measurements from the event loops once a second, on the phase's thread. It accumulates the
 * windows for the phase's result.
 */
final class Recorder {
    private static final long WINDOW_NANOS = 1_000_000_000;

    private final List<LoadLoop> loops;
    private final WindowAccumulator accumulator = new WindowAccumulator();
    private Map<Metric, Double> healthSoFar;
    private long cutNanos;

    /** A window, and the client's own metrics over the same time. */
    record Cut(Window window, Map<Metric, Double> client) {}

    Recorder(List<LoadLoop> loops) {
        this.loops = loops;
        this.healthSoFar = health();
    }

    boolean isDue(long elapsedNanos) {
        return elapsedNanos / WINDOW_NANOS > cutNanos / WINDOW_NANOS;
    }

    Cut cut(long elapsedNanos) {
        Window window = Window.merge(loops.stream()
                .map(loop -> loop.samples().cut(cutNanos, elapsedNanos))
                .toList());
        cutNanos = elapsedNanos;
        accumulator.add(window);
        Map<Metric, Double> before = healthSoFar;
        healthSoFar = health();
        Map<Metric, Double> client = new LinkedHashMap<>(healthSoFar);
        client.replaceAll((metric, now) -> Math.max(0, now - before.getOrDefault(metric, now)));
        client.put(ClientScores.IN_FLIGHT, (double) inFlight());
        return new Cut(window, client);
    }

    int inFlight() {
        return loops.stream().mapToInt(LoadLoop::inFlight).sum();
    }

    private Map<Metric, Double> health() {
        return Map.of(
                ClientScores.LOOP_CPU_TIME, meanSeconds(LoopHealth::cpuNanosSoFar),
                ClientScores.LOOP_STALLED_TIME, meanSeconds(LoopHealth::stalledNanosSoFar),
                ClientScores.GC_PAUSE_TIME, ClientHealth.gcPauseNanosSoFar() / 1e9);
    }

    private double meanSeconds(ToLongFunction<LoopHealth> nanos) {
        return loops.stream().map(LoadLoop::health).mapToLong(nanos).average().orElse(0) / 1e9;
    }

    /** Returns all of the windows together, with the loops' finer record of the gaps between tokens. */
    Window all() {
        Window all = accumulator
                .all()
                .withGapsOf(Window.merge(
                        loops.stream().map(loop -> loop.samples().gaps()).toList()));
        all.rows().forEach(RequestRow::decodeText);
        return all;
    }
}
