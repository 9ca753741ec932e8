package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.judge.Validity;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Finding.Kind;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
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

    /** These tell of the server's own behaviour, or of a figure whose interval already allows for them. */
    private static final Set<Kind> NOT_DOUBTS =
            Set.of(Kind.PREEMPTIONS, Kind.OVERLOADED, Kind.UNEVEN_LOAD, Kind.FEW_SAMPLES, Kind.JIT_BUSY);

    /** A run that drifts or steps is taken to move its figures by less than this share. */
    private static final double MAX_SHARE_OF_UNSTEADINESS = 0.5;

    private static final double MIN_NOTABLE_SHARE = 0.05;

    private Findings() {}

    /** Returns the kinds of warning at these points that put their figures of these metrics in doubt. */
    static List<Kind> underminingWarnings(List<Point> points, List<Metric> metrics) {
        return UNDERMINING.stream()
                .filter(kind -> metrics.stream().anyMatch(metric -> affects(kind, metric)))
                .filter(kind -> points.stream()
                        .anyMatch(point -> kind.equals(Kind.CLIENT_BOTTLENECK)
                                ? Validity.isClientLimited(point)
                                : PointData.warns(point, kind)))
                .toList();
    }

    /** Returns the kinds of warning that could have made a metric change by this share from A to B. */
    static List<Kind> underminingWarnings(Point a, Point b, Metric metric, double change) {
        boolean isBWorse = change > 0 != metric.isHigherBetter();
        Point worse = isBWorse ? b : a;
        Point better = isBWorse ? a : b;
        double size = Math.max(change, 1 / (1 + change) - 1);
        boolean isSmall = size < MAX_SHARE_OF_UNSTEADINESS;
        Predicate<Kind> couldCause = kind -> {
            if (kind.equals(Kind.CLIENT_BOTTLENECK)) {
                // A client that was saturated may also flatter the better side, by sending it less.
                return Validity.couldClientCause(worse, metric, Math.max(size, MIN_NOTABLE_SHARE))
                        || Validity.couldClientCause(
                                better, metric, isSmall ? Math.max(size, MIN_NOTABLE_SHARE) : Double.MAX_VALUE);
            }
            boolean isOnEitherSide = PointData.warns(a, kind) || PointData.warns(b, kind);
            return List.of(Kind.DRIFT, Kind.STEP).contains(kind) ? isOnEitherSide && isSmall : isOnEitherSide;
        };
        return UNDERMINING.stream()
                .filter(kind -> affects(kind, metric))
                .filter(couldCause)
                .toList();
    }

    /** A count of tokens has no part in TTFT, and a stream that was held back still ends at the same time. */
    private static boolean affects(Kind kind, Metric metric) {
        Optional<Latency> latency = Metrics.statisticOf(metric).map(LatencyStatistic::latency);
        if (kind.equals(Kind.ESTIMATED_TOKENS)) {
            return metric.unit().contains("tok") || latency.equals(Optional.of(Latency.TPOT));
        }
        if (kind.equals(Kind.BUFFERED_EVENTS)) {
            return metric.equals(Metric.TOKENS_PER_USER)
                    || (metric.unit().equals("ms")
                            && latency.filter(List.of(Latency.E2EL, Latency.E2EL_FROM_DUE)::contains)
                                    .isEmpty());
        }
        return true;
    }

    /** Returns a test for the warnings that belong beside an answer which these kinds undermine. */
    static Predicate<Finding> bearingOnAnswer(List<Kind> undermining) {
        return finding -> finding.isWarning()
                && (undermining.contains(finding.kind())
                        || !(UNDERMINING.contains(finding.kind()) || NOT_DOUBTS.contains(finding.kind())));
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
            return names.get(0)
                    + (names.size() > 1
                            ? " (and, with other figures, " + Text.count(names.size() - 1, "more point") + ")"
                            : "");
        }
        String some = names.stream().limit(MAX_NAMED_POINTS).collect(Collectors.joining("; "));
        String others = names.size() > MAX_NAMED_POINTS ? " and " + (names.size() - MAX_NAMED_POINTS) + " more" : "";
        return names.size() == pointCount ? "Every point" : some + others;
    }
}
