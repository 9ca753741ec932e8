package dev.streamgauge.internal.judge;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.Welch;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The best of some points that do the same work, and those that cannot be told from it. */
public final class Ranking {
    /** With no error bars, a point this close is named as a rival. */
    private static final double CLOSE = 0.05;

    private static final int MAX_NAMED = 4;

    public final Metric goal;

    /** Best first; empty if no point met the objectives. */
    public final List<Point> best;

    private final List<Point> points;
    private final Judge judge;

    public Ranking(List<Point> points, Metric goal, Objectives objectives) {
        this.points = points;
        this.goal = goal;
        this.judge = new Judge(objectives, points);
        IdentityHashMap<Point, Estimate> eligible = new IdentityHashMap<>();
        points.stream()
                .filter(judge::isSustained)
                .forEach(point -> point.estimate(goal).ifPresent(figure -> eligible.put(point, figure)));
        List<Point> ranked = points.stream()
                .filter(eligible::containsKey)
                .sorted(Comparator.comparingDouble(point -> (goal.isHigherBetter() ? -1 : 1)
                        * requireNonNull(eligible.get(point)).mean()))
                .toList();
        this.best = ranked.stream()
                .filter(point ->
                        areAlike(requireNonNull(eligible.get(ranked.get(0))), requireNonNull(eligible.get(point))))
                .toList();
    }

    /** A sentence for each dataset that several points share. With no goal, it is the usual one. */
    public static List<String> answersOf(List<Point> points, @Nullable Metric goal) {
        return points.stream()
                .filter(point -> !point.forks().isEmpty())
                .collect(Copies.groupedBy(point -> PointData.planOf(point).canonicalDatasets()))
                .values()
                .stream()
                .filter(alike -> alike.size() > 1)
                .flatMap(alike -> Optional.ofNullable(goal)
                        .or(() -> usualGoal(alike))
                        .map(metric -> new Ranking(alike, metric, Objectives.NONE).sentence(Point::name))
                        .stream())
                .toList();
    }

    /** Throughput, for each GPU if the points differ in how many they have. */
    public static Optional<Metric> usualGoal(List<Point> points) {
        List<Point> measured =
                points.stream().filter(point -> !point.forks().isEmpty()).toList();
        boolean differInSize = measured.stream()
                                .map(point -> PointData.metadata(point, "server.gpus"))
                                .distinct()
                                .count()
                        > 1
                && measured.stream()
                        .allMatch(point -> point.estimate(Metric.TOKENS_PER_GPU).isPresent() || !point.isClean());
        return Stream.of(Metric.TOKENS_PER_GPU, Metric.OUTPUT_THROUGHPUT, Metric.INPUT_THROUGHPUT)
                .skip(differInSize ? 0 : 1)
                .filter(metric -> measured.stream()
                        .anyMatch(point -> point.estimate(metric).isPresent()))
                .findFirst();
    }

    private static boolean areAlike(Estimate first, Estimate other) {
        double noise = first.count() > 1 && other.count() > 1
                ? Welch.of(Specs.of(first), Specs.of(other)).error()
                : CLOSE * Math.abs(first.mean());
        return Math.abs(first.mean() - other.mean()) <= noise;
    }

    public String sentence(Function<Point, String> name) {
        String under = judge.objectives().hasLimits() ? " with " + judge.objectives() : "";
        if (best.isEmpty()) {
            return "None of " + Text.count(points.size(), "point") + " ran cleanly" + under + ".";
        }
        Point first = best.get(0);
        Estimate figure = first.estimate(goal).orElseThrow();
        List<Point> rivals = best.subList(1, best.size());
        String named = Text.join("; ", rivals.subList(0, Math.min(MAX_NAMED, rivals.size())), name)
                + (rivals.size() > MAX_NAMED ? " and " + (rivals.size() - MAX_NAMED) + " more" : "");
        long limited = best.stream()
                .filter(point -> PointData.warns(point, Finding.Kind.CLIENT_BOTTLENECK))
                .count();
        return "Best " + goal + under + ": " + name.apply(first) + ", at " + figure
                + (PointData.isSimulated(first) ? " (simulated)" : "") + "."
                + (rivals.isEmpty()
                        ? ""
                        : figure.count() > 1
                                ? " It cannot be told from " + named + "."
                                : " Within 5%, with no error bar to tell them apart: " + named + ".")
                + (limited > 0 ? " The client was the bottleneck there, so the server may do more." : "")
                + judge.checksOf(first).stream()
                        .flatMap(
                                check -> check
                                        .tooFewSamples()
                                        .map(samples -> " For " + check.metric() + ", " + samples + ".")
                                        .stream())
                        .collect(Collectors.joining());
    }
}
