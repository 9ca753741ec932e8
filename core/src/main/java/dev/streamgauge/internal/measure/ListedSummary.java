package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Implements {@link Summary} for figures that have no samples, such as another tool's result or an accuracy check. */
public record ListedSummary(Scores scores, RunPlan plan, Map<String, String> metadata, List<Finding> findings)
        implements Summary {
    public ListedSummary {
        metadata = Copies.of(metadata);
        findings = findings.stream()
                .distinct()
                .sorted(Comparator.comparing(finding -> !finding.isWarning()))
                .toList();
    }

    @Override
    public String toString() {
        return Stream.concat(
                        scores.metrics().stream()
                                .map(metric -> Text.oneLine(metric.name(), 100) + ": "
                                        + Text.figure(scores.get(metric).orElseThrow()) + " " + metric.unit()),
                        findings.stream().map(Finding::toString))
                .collect(Collectors.joining("\n", "", "\n"));
    }
}
