package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the figures that only some runs have, because they come from embeddings, reasoning, replicas, adapters or a
 * gateway's rate limits.
 */
public final class OptionalFigures {
    private OptionalFigures() {}

    private static Stream<RequestRow> rows(RunResult run) {
        return run.requests().stream().map(RequestRow.class::cast);
    }

    /** Whether all of the run's requests were for embeddings or scores, which have no output. */
    public static boolean isPooling(RunResult run) {
        return run.outputTokens() == 0
                && ((MeasuredRun) run).rowCount() > 0
                && rows(run).allMatch(row -> row.inputs > 0);
    }

    static boolean hasReasoning(RunResult run) {
        return rows(run).anyMatch(row -> row.reasoned);
    }

    static long throttled(RunResult run) {
        return (long) run.scores().get(Metric.THROTTLED).orElse(0);
    }

    /** Returns the longest Retry-After of each throttled request. */
    static Samples retryAfter(RunResult run) {
        return Samples.of(
                "Retry-After",
                rows(run).flatMap(row -> row.retryAfter().stream()).mapToLong(Duration::toNanos));
    }

    public static List<Integer> replicas(RunResult run) {
        return rows(run)
                .map(row -> row.replica)
                .filter(replica -> replica > 0)
                .distinct()
                .sorted()
                .toList();
    }

    public static List<String> adapters(RunResult run) {
        return rows(run)
                .flatMap(row -> row.adapter().stream())
                .distinct()
                .sorted()
                .toList();
    }
}
