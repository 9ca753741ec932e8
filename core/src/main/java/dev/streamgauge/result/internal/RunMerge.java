package dev.streamgauge.result.internal;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joins the parts of one load that counted from one origin. Samples are joined, and every figure is worked out afresh. */
public final class RunMerge {
    private RunMerge() {}

    /** {@code parts} are by the name that their findings get, and {@code more} is what is known of the whole. */
    public static RunResult of(Map<String, RunResult> parts, Map<String, String> metadata, List<Finding> more) {
        List<RunData> all =
                parts.values().stream().map(part -> ((MeasuredRun) part).data()).toList();
        List<RequestRow> rows = all.stream()
                .flatMap(part -> part.rows().stream())
                .sorted(Comparator.comparingInt(row -> row.index))
                .toList();
        long firstSend = rows.stream().mapToLong(row -> row.sentNanos).min().orElse(0);
        long lastEnd = rows.stream().mapToLong(row -> row.endNanos).max().orElse(0);
        List<Long> tokens = IntStream.range(
                        0,
                        all.stream()
                                .mapToInt(part -> part.outputTokensPerSecond().size())
                                .max()
                                .orElse(0))
                .mapToObj(second -> all.stream()
                        .map(RunData::outputTokensPerSecond)
                        .mapToLong(part -> second < part.size() ? part.get(second) : 0)
                        .sum())
                .toList();
        RunData whole = new RunData(
                all.stream()
                        .max(Comparator.comparingInt(part -> part.rows().size()))
                        .orElseThrow()
                        .startedAt(),
                lastEnd - firstSend,
                all.stream().allMatch(RunData::complete)
                        && more.stream().noneMatch(finding -> finding.kind().equals(Finding.Kind.INCOMPLETE)),
                metadata,
                Map.of(),
                more,
                itl(all),
                tokens,
                rows);
        Audit.Plan plan = Audit.Plan.of(metadata);
        return new MeasuredRun(whole.plus(
                Map.of(),
                Map.of(),
                Stream.concat(ownFindings(parts), Audit.of(whole, plan).stream())
                        .toList()));
    }

    private static Samples itl(List<RunData> parts) {
        SortedMap<Long, Long> counts = new TreeMap<>();
        parts.stream()
                .map(RunData::itl)
                .forEach(gaps -> IntStream.range(0, gaps.distinctValues())
                        .forEach(i -> counts.merge(gaps.valueAt(i), gaps.countAt(i), Long::sum)));
        return Samples.counted(
                "ITL",
                counts.keySet().stream().mapToLong(Long::longValue).toArray(),
                counts.values().stream().mapToLong(Long::longValue).toArray(),
                parts.stream().mapToDouble(part -> part.itl().sumNanos()).sum());
    }

    /** What only a part can know, such as that its client fell behind. What its samples show is found again in the whole. */
    private static Stream<Finding> ownFindings(Map<String, RunResult> parts) {
        return parts.entrySet().stream().flatMap(part -> {
            List<Finding> audited = Audit.of(
                    ((MeasuredRun) part.getValue()).data(),
                    Audit.Plan.of(part.getValue().metadata()));
            return part.getValue().findings().stream()
                    .filter(finding -> !audited.contains(finding))
                    .map(finding -> !finding.kind().equals(Finding.Kind.INCOMPLETE)
                                    && parts.values().stream()
                                            .allMatch(other -> other.findings().contains(finding))
                            ? finding
                            : Summaries.reworded(finding, part.getKey() + ": " + finding.message()));
        });
    }
}
