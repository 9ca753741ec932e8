package dev.streamgauge.internal.judge;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ranks the points that do the same work and pass their objectives, and names one as the best only if the intervals set
 * it apart from the rest. It also picks the metric to rank by if none is given, and words the answer.
 */
public final class Ranking {
    /** Single runs say nothing of the noise between servers, so a gap of less than this share between them may be that noise. */
    private static final double MIN_GAP_OF_SINGLE_RUNS = 0.05;

    private static final int MAX_NAMED = 4;

    public final Metric goal;

    /** The leader, followed by the points that cannot be told apart from it. It is empty if no point passed the objectives. */
    public final List<Point> best;

    private final List<Point> points;
    private final Judge judge;

    public Ranking(List<Point> points, Metric goal, Objectives objectives) {
        this.points = points;
        this.goal = goal;
        this.judge = new Judge(objectives, points);
        IdentityHashMap<Point, Double> ranks = new IdentityHashMap<>();
        for (Point point : points) {
            if (judge.isSustained(point)) {
                point.estimate(goal)
                        .ifPresent(figure -> ranks.put(point, goal.isHigherBetter() ? -figure.mean() : figure.mean()));
            }
        }
        List<Point> ranked = points.stream()
                .filter(ranks::containsKey)
                .sorted(Comparator.comparingDouble(point -> requireNonNull(ranks.get(point))))
                .toList();
        List<Point> alike = new ArrayList<>();
        for (Point point : ranked) {
            if (alike.isEmpty() || !isShownWorse(point, alike.get(0))) {
                alike.add(point);
            }
        }
        this.best = List.copyOf(alike);
    }

    /** Returns a sentence for each dataset that several points share. If the goal is null, the usual one is taken. */
    public static List<String> answersOf(List<Point> points, @Nullable Metric goal) {
        List<String> answers = new ArrayList<>();
        for (List<Point> alike : points.stream()
                .filter(point -> !point.forks().isEmpty())
                .collect(Copies.groupedBy(point -> PointData.planOf(point).canonicalDatasets()))
                .values()) {
            Metric metric = goal != null ? goal : usualGoal(alike).orElse(null);
            if (alike.size() > 1 && metric != null) {
                answers.add(new Ranking(
                                alike,
                                metric,
                                Objectives.of(PointData.planOf(alike.get(0)).client()))
                        .sentence(Point::name));
            }
        }
        return answers;
    }

    /** Returns a throughput, which is for each GPU if the points differ in how many they have. */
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

    private boolean isShownWorse(Point point, Point leader) {
        FigureWithError first = FigureWithError.of(leader, goal).orElseThrow();
        FigureWithError other = FigureWithError.of(point, goal).orElseThrow();
        if (first.value() == 0) {
            return other.value() != 0;
        }
        double minGap = first.runs() > 1 && other.runs() > 1 ? 0 : MIN_GAP_OF_SINGLE_RUNS;
        return Change.ofRepeated(first, other).confidenceOfLossBeyond(minGap, goal.isHigherBetter()) >= 0.975;
    }

    public String sentence(Function<Point, String> name) {
        String under = judge.objectives().hasLimits() ? " with " + judge.objectives() : "";
        List<Point> unproven = points.stream()
                .filter(point -> !judge.isSustained(point) && judge.isPromising(point))
                .toList();
        if (best.isEmpty()) {
            return "None of " + Text.count(points.size(), "point")
                    + (unproven.isEmpty() ? " ran cleanly" : " is shown to run cleanly") + under + "."
                    + undecided(unproven, name);
        }
        Point first = best.get(0);
        Estimate figure = first.estimate(goal).orElseThrow();
        String leader = name.apply(first) + ", at " + figure + (PointData.isSimulated(first) ? " (simulated)" : "");
        String claim = best.size() == 1
                ? "Best " + goal + under + ": " + leader + "."
                : "No single point is shown to have the best " + goal + under + ": " + leader
                        + ", cannot be told apart from " + namesOf(best.subList(1, best.size()), name) + ".";
        List<Point> ahead = unproven.stream()
                .filter(point -> point.estimate(goal)
                        .filter(other -> other.mean() > figure.mean() == goal.isHigherBetter())
                        .isPresent())
                .toList();
        return claim
                + undecided(ahead, name)
                + (best.stream().anyMatch(Validity::isClientLimited)
                        ? " The client was the bottleneck there, so the server may do more."
                        : "");
    }

    private String undecided(List<Point> unproven, Function<Point, String> name) {
        return unproven.isEmpty()
                ? ""
                : " There is no verdict on " + namesOf(unproven, name) + " ("
                        + judge.missesOf(unproven.get(0)).get(0).text().replaceFirst("\\.$", "") + ").";
    }

    private static String namesOf(List<Point> named, Function<Point, String> name) {
        return Text.join("; ", named.subList(0, Math.min(MAX_NAMED, named.size())), name)
                + (named.size() > MAX_NAMED ? " and " + (named.size() - MAX_NAMED) + " more" : "");
    }
}
