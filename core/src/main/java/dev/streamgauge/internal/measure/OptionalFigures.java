package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The figures that only some runs have, since they come of embedding, of replicas and adapters, or of a gateway's limits. */
public final class OptionalFigures {
    private OptionalFigures() {}

    private static Stream<RequestRow> rows(RunResult run) {
        return run.requests().stream().map(RequestRow.class::cast);
    }

    /** Whether all of its requests were for embeddings or scores, which have no output. */
    public static boolean isPooling(RunResult run) {
        return run.outputTokens() == 0 && !run.requests().isEmpty() && rows(run).allMatch(row -> row.inputs > 0);
    }

    static boolean hasReasoning(RunResult run) {
        return rows(run).anyMatch(row -> row.reasoned);
    }

    static long throttled(RunResult run) {
        return (long) run.scores().get(Metric.THROTTLED).orElse(0);
    }

    /** What the replies of 429 and 503 asked for, as the longest of each request. */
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
