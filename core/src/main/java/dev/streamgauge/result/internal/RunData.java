package dev.streamgauge.result.internal;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All that a run stores. Every figure of a result is worked out from this. */
public record RunData(
        Instant startedAt,
        long durationNanos,
        boolean complete,
        Map<String, String> metadata,
        Map<Metric, Double> observed,
        List<Finding> findings,
        Samples itl,
        List<Long> outputTokensPerSecond,
        List<RequestRow> rows) {

    public RunData {
        metadata = Collections.unmodifiableMap(new LinkedHashMap<>(metadata));
        observed = Collections.unmodifiableMap(new LinkedHashMap<>(observed));
        findings = findings.stream()
                .sorted(Comparator.comparing(finding -> !finding.isWarning()))
                .toList();
    }

    /** The same measurements with more said about them. */
    public RunData plus(Map<String, String> moreMetadata, Map<Metric, Double> moreScores, List<Finding> moreFindings) {
        Map<String, String> merged = new LinkedHashMap<>(metadata);
        merged.putAll(moreMetadata);
        Map<Metric, Double> scores = new LinkedHashMap<>(observed);
        scores.putAll(moreScores);
        List<Finding> all = Stream.concat(findings.stream(), moreFindings.stream())
                .distinct()
                .toList();
        return new RunData(startedAt, durationNanos, complete, merged, scores, all, itl, outputTokensPerSecond, rows);
    }
}
