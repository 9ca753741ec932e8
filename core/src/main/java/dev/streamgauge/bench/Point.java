package dev.streamgauge.bench;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Holds the measurements of one scenario, which is one combination of parameters in a sweep. Immutable. Streamgauge implements this. */
public interface Point {
    /** Wraps a single run as a point, so that it can be compared or gated. */
    static Point of(Summary run) {
        return of(run.metadata().getOrDefault("benchmark", "run"), Map.of(), List.of(List.of(run)));
    }

    /** Makes a point from runs that were measured elsewhere. Each inner list holds the runs of one server or process. */
    static Point of(String benchmark, Map<String, String> params, List<? extends List<? extends Summary>> forks) {
        List<List<Summary>> measured = forks.stream()
                .filter(fork -> !fork.isEmpty())
                .map(List::<Summary>copyOf)
                .toList();
        return new PointData(benchmark, Copies.inStableOrder(params), measured, null, List.of());
    }

    /** Such as {@code GptOss.serve[concurrency=4, tritonGemm=true]}. */
    String name();

    /** The name without the parameters. */
    String benchmark();

    /** The value of each parameter, by name. */
    Map<String, String> params();

    /** The measured iterations of each fork, those that were cut short included. */
    List<List<Summary>> forks();

    /** The iterations of all forks that have their samples, as those that Streamgauge's client measured do. */
    default List<RunResult> runs() {
        return PointData.runsOf(this)
                .filter(RunResult.class::isInstance)
                .map(RunResult.class::cast)
                .toList();
    }

    /** The output of each profiler that the runner had. */
    List<Profile> profiles();

    /** Why it did not get all of its iterations; empty if it did. */
    Optional<String> failure();

    /** Whether it was listed and meant not to run, in which case {@link #failure} says why. */
    boolean isSkipped();

    /** Whether it got every iteration, and no request failed. */
    boolean isClean();

    /** Estimates the metric from the iterations that ran to their end on a live server; empty if none has this metric. */
    Optional<Estimate> estimate(Metric metric);

    /**
     * Checks the point against the objectives that its runs were given with {@code LoadTest.slo}. The point also fails if it lacks a run,
     * or if more requests failed than {@code LoadTest.maxFailureRate} allows.
     */
    default Gate.Outcome judge() {
        return Judge.byStoredObjectives(List.of(this));
    }
}
