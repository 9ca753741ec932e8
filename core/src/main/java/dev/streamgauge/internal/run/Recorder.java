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

/** Takes what the loops have measured once a second, on the watching thread, and keeps it. */
final class Recorder {
    private static final long WINDOW_NANOS = 1_000_000_000;

    private final List<LoadLoop> loops;
    private final WindowAccumulator keeper = new WindowAccumulator();
    private Map<Metric, Double> healthSoFar;
    private long cutNanos;

    /** A window, and what the client did in it. */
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
                .map(loop -> loop.tally().cut(cutNanos, elapsedNanos))
                .toList());
        cutNanos = elapsedNanos;
        keeper.add(window);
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

    /** Every window that was cut, with the loops' finer record of the gaps. */
    Window all() {
        Window all = keeper.all()
                .withGapsOf(Window.merge(
                        loops.stream().map(loop -> loop.tally().gaps()).toList()));
        all.rows().forEach(RequestRow::decodeText);
        return all;
    }
}
