package dev.streamgauge.bench;

import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What was measured for one scenario. Immutable. Streamgauge implements this. */
public interface Point {
    /** A single run, so that it can be compared or gated. */
    static Point of(RunResult run) {
        return new PointData(run.metadata().getOrDefault("benchmark", "run"), Map.of(), List.of(List.of(run)), null);
    }

    /** Such as {@code GptOss.serve[concurrency=4, tritonGemm=true]}. */
    String name();

    Map<String, String> params();

    /** The measured iterations of each fork, those that were cut short included. */
    List<List<RunResult>> forks();

    /** Why it did not get all of its iterations; empty if it did. */
    Optional<String> failure();

    /** Whether it got every iteration, and no request failed. */
    boolean isClean();

    /** Over the iterations that ran to their end; empty if none has this figure. */
    Optional<Estimate> estimate(Metric metric);
}
