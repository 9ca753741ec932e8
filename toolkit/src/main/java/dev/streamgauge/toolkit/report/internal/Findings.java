package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.judge.Validity;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Finding.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Merges similar findings from a report's points and says which points each applies to, so that a long report stays
 * readable. It also decides which warnings put a point's figures in doubt.
 */
final class Findings {
    private static final int MAX_NAMED_POINTS = 3;

    /** Findings about lost requests, or about what spoils a comparison, are always shown in full. */
    private static final Set<Kind> NEVER_MERGED = Set.of(
            Kind.FAILURES,
            Kind.INCOMPLETE,
            Kind.NOT_COMPARABLE,
            Kind.SETUP,
            Kind.GPU,
            Kind.OBSERVER_FAILED,
            Kind.TRANSLATED);

    /** A warning of one of these kinds means that a figure may not reflect the server at that load. */
    private static final List<Kind> UNDERMINING = List.of(
            Kind.CLIENT_BOTTLENECK,
            Kind.OTHER_TRAFFIC,
            Kind.ESTIMATED_TOKENS,
            Kind.BUFFERED_EVENTS,
            Kind.REPEATED_PROMPTS,
            Kind.PREFIX_CACHE,
            Kind.DRIFT,
            Kind.STEP,
            Kind.STALL,
            Kind.IMPORTED);

    private Findings() {}

    /** Returns the kinds of warning at these points that put their figures in doubt. */
    static List<Kind> underminingWarnings(List<Point> points) {
        return UNDERMINING.stream()
                .filter(kind -> points.stream()
                        .anyMatch(point -> kind.equals(Kind.CLIENT_BOTTLENECK)
                                ? Validity.isClientLimited(point)
                                : PointData.warns(point, kind)))
                .toList();
    }

    /** Returns a key that is equal for findings that differ only in their numbers. */
    private static Object mergeKey(Finding finding) {
        String words = finding.message().replaceAll("(?<![\\w.])\\d[\\d,.]*(?: \\w+)?", "");
        Kind kind = finding.kind();
        Object alike = List.of(kind, finding.isWarning(), kind.equals(Kind.CLIENT_BOTTLENECK) ? "" : words);
        return NEVER_MERGED.contains(kind) ? finding : alike;
    }

    /**
     * Prefixes each finding with the points that it applies to. Findings that differ only in their numbers are merged.
     */
    static List<Finding> located(Map<Finding, Set<String>> where, int pointCount) {
        Map<Object, Finding> examples = new LinkedHashMap<>();
        Map<Finding, Set<String>> merged = new LinkedHashMap<>();
        Set<Finding> varying = new HashSet<>();
        where.forEach((finding, names) -> {
            Finding example = examples.computeIfAbsent(mergeKey(finding), key -> finding);
            merged.computeIfAbsent(example, key -> new LinkedHashSet<>()).addAll(names);
            if (!example.equals(finding)) {
                varying.add(example);
            }
        });
        List<Finding> located = new ArrayList<>();
        merged.forEach((finding, names) -> {
            String place = place(List.copyOf(names), pointCount, varying.contains(finding));
            located.add(pointCount == 1 ? finding : Summaries.reworded(finding, place + ": " + finding.message()));
        });
        return located;
    }

    private static String place(List<String> names, int pointCount, boolean varies) {
        if (varies) {
            return names.get(0) + (names.size() > 1 ? " (and the like in " + (names.size() - 1) + " more)" : "");
        }
        String some = names.stream().limit(MAX_NAMED_POINTS).collect(Collectors.joining("; "));
        String others = names.size() > MAX_NAMED_POINTS ? " and " + (names.size() - MAX_NAMED_POINTS) + " more" : "";
        return names.size() == pointCount ? "Every point" : some + others;
    }
}
