package dev.streamgauge.bench;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.TextTable;
import dev.streamgauge.internal.compare.Pareto;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The Pareto frontier of tokens/s/user against tokens/s/GPU, as InferenceX draws it. Immutable; {@code toString} gives
 * a table.
 */
public final class Frontier {
    private static final List<Metric> AXES = List.of(Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU);

    private final String dataset;
    private final List<Point> points;

    private Frontier(String dataset, List<Point> points) {
        this.dataset = dataset;
        this.points = points;
    }

    /**
     * Returns a frontier for each dataset, and so for each input and output length. Only {@linkplain Point#isClean clean} points take part.
     *
     * @throws IllegalArgumentException if one has no GPU count
     */
    public static List<Frontier> of(Results results) {
        List<Point> clean = results.points().stream().filter(Point::isClean).toList();
        clean.forEach(Frontier::requireGpuCount);
        return clean.stream()
                .collect(Copies.groupedBy(point -> PointData.planOf(point).canonicalDatasets()))
                .values()
                .stream()
                .map(alike -> new Frontier(
                        PlanText.datasetsWithDigests(PointData.planOf(alike.get(0))),
                        Pareto.frontier(alike, Frontier::means)))
                .toList();
    }

    /** A label for what its points share, such as {@code random, 1024 in, 1024 out}. */
    public String dataset() {
        return dataset;
    }

    /** The points that no other point equals or beats on both axes, in rising order of tokens/s/user. */
    public List<Point> points() {
        return points;
    }

    private static void requireGpuCount(Point point) {
        if (PointData.metadata(point, "server.gpus").isEmpty()) {
            throw new IllegalArgumentException(point.name()
                    + " has no GPU count; give an engine's launcher a platform or gpus(n), or its endpoint gpus(n)");
        }
    }

    private static Scores means(Point point) {
        Map<Metric, Double> means = new HashMap<>();
        AXES.forEach(metric -> point.estimate(metric).ifPresent(estimate -> means.put(metric, estimate.mean())));
        return Scores.of(means);
    }

    private static List<String> row(Point point) {
        List<String> means = AXES.stream()
                .map(axis -> point.estimate(axis).orElseThrow().toString())
                .toList();
        return Copies.joined(List.of(Text.oneLine(point.name(), 200)), means);
    }

    @Override
    public String toString() {
        boolean simulated = points.stream().anyMatch(PointData::isSimulated);
        List<List<String>> rows = points.stream().map(Frontier::row).toList();
        return "Frontier of " + Text.oneLine(dataset, 200) + (simulated ? " (simulated)" : "") + "\n"
                + (rows.isEmpty()
                        ? ""
                        : TextTable.align(rows, column -> column == 0).collect(Collectors.joining("\n", "", "\n")));
    }
}
