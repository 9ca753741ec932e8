package dev.streamgauge.internal.run;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.result.Finding;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * Judges whether the client itself was the bottleneck of a phase, from its event loops, garbage collector and JIT
 * compiler. It adds the measurements and any warning to the result.
 */
record ClientHealth(List<LoopFigures> loops, long gcPauseNanos, long compilingNanos, int timesQueueEmpty) {
    /** A total delay shorter than this is noise, whatever its share of a brief run. */
    private static final long NOTICEABLE_NANOS = 100_000_000;

    private static final double BUSY_SHARE = 0.9;
    private static final double RUN_QUEUE_SHARE = 0.15;
    private static final double STALLED_SHARE = 0.05;
    private static final double GC_SHARE = 0.02;
    private static final double COMPILING_SHARE = 0.10;

    record LoopFigures(long elapsedNanos, long cpuNanos, long runQueueNanos, long stalledNanos, long worstLagNanos) {}

    /**
     * Returns the total pause time. Concurrent collectors also list their cycles, which are left out because they do
     * not stop the loops.
     */
    static long gcPauseNanosSoFar() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> !collector.getName().contains("Cycles"))
                .mapToLong(collector -> TimeUnit.MILLISECONDS.toNanos(Math.max(0, collector.getCollectionTime())))
                .sum();
    }

    void describe(RunAnnotations annotations) {
        annotations.put("client.eventLoops", Integer.toString(loops.size()));
        annotations.put("client.loopCpuShare", Text.decimals(share(LoopFigures::cpuNanos), 3));
        annotations.put("client.loopWaitingForCpuShare", Text.decimals(share(LoopFigures::runQueueNanos), 3));
        annotations.put("client.loopStalledShare", Text.decimals(share(LoopFigures::stalledNanos), 3));
        annotations.put("client.worstLoopLagMillis", Text.decimals(worst(LoopFigures::worstLagNanos) / 1e6, 1));
        annotations.put("client.gcPauseMillis", Text.decimals(gcPauseNanos / 1e6, 0));
        annotations.put("client.compilingMillis", Text.decimals(compilingNanos / 1e6, 0));
        finding().ifPresent(annotations::add);
        if (JitCompiler.isOptimizing()) {
            compilerFinding().ifPresent(annotations::add);
        }
    }

    /**
     * A busy compiler is only a note, because it costs little on a core of its own. A loop that has to wait for a core
     * gets a warning from {@link #finding}.
     */
    Optional<Finding> compilerFinding() {
        if (!exceeds(loop -> compilingNanos, COMPILING_SHARE)) {
            return Optional.empty();
        }
        String message =
                "The JIT compiler worked for " + Text.time(compilingNanos) + " during this run, which can add to its"
                        + " latencies. Measure a later iteration, or start the JVM with -XX:TieredStopAtLevel=1.";
        return Optional.of(Finding.note(Finding.Kind.JIT_BUSY, message));
    }

    Optional<Finding> finding() {
        List<String> signs = new ArrayList<>();
        if (exceeds(LoopFigures::cpuNanos, BUSY_SHARE)) {
            signs.add("an event loop was busy for " + Text.percent(Math.min(1, share(LoopFigures::cpuNanos)))
                    + " of the run");
        }
        if (exceeds(LoopFigures::runQueueNanos, RUN_QUEUE_SHARE)) {
            signs.add("an event loop waited for a core for "
                    + Text.percent(Math.min(1, share(LoopFigures::runQueueNanos))) + " of the run");
        }
        if (exceeds(LoopFigures::stalledNanos, STALLED_SHARE)) {
            signs.add("an event loop ran late for " + Text.percent(share(LoopFigures::stalledNanos))
                    + " of the run, by up to " + Text.time(worst(LoopFigures::worstLagNanos)));
        }
        if (exceeds(loop -> gcPauseNanos, GC_SHARE)) {
            signs.add("garbage collection paused it for " + Text.time(gcPauseNanos));
        }
        if (timesQueueEmpty > 0) {
            signs.add("prompts could not be made as fast as they were needed");
        }
        String message = "This client fell behind, so its own delay is in the figures: " + String.join("; ", signs)
                + ". Give it idle cores of its own, more event loops or more heap.";
        return signs.isEmpty()
                ? Optional.empty()
                : Optional.of(Finding.warning(Finding.Kind.CLIENT_BOTTLENECK, message));
    }

    private boolean exceeds(ToLongFunction<LoopFigures> nanos, double limit) {
        return worst(nanos) >= NOTICEABLE_NANOS && share(nanos) > limit;
    }

    private long worst(ToLongFunction<LoopFigures> nanos) {
        return loops.stream().mapToLong(nanos).max().orElse(0);
    }

    private double share(ToLongFunction<LoopFigures> nanos) {
        return worst(nanos) / (double) Math.max(1, worst(LoopFigures::elapsedNanos));
    }
}
