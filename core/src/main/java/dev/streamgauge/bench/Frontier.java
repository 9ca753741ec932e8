package dev.streamgauge.bench;

import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Pareto frontier of tokens/s/user against tokens/s/GPU, as InferenceX draws it. */
public final class Frontier {
    private Frontier() {}

    /**
     * The candidates that no other equals or beats on both axes, from the slowest user to the fastest. Of equal ones the
     * first stays. Those that lack a figure, or had failures, are left out.
     */
    public static <T> List<T> of(List<T> candidates, Function<? super T, Scores> scores) {
        record Placed<T>(T candidate, double perUser, double perGpu) {}
        List<Placed<T>> placed = new ArrayList<>();
        for (T candidate : candidates) {
            Scores figures = scores.apply(candidate);
            OptionalDouble perUser = figures.get(Metric.TOKENS_PER_USER);
            OptionalDouble perGpu = figures.get(Metric.TOKENS_PER_GPU);
            if (perUser.isPresent()
                    && perGpu.isPresent()
                    && figures.get(Metric.FAILURE_RATE).orElse(0) == 0) {
                placed.add(new Placed<>(candidate, perUser.getAsDouble(), perGpu.getAsDouble()));
            }
        }
        placed.sort(Comparator.<Placed<T>>comparingDouble(Placed::perUser)
                .thenComparingDouble(Placed::perGpu)
                .reversed());
        Deque<T> frontier = new ArrayDeque<>();
        double best = Double.NEGATIVE_INFINITY;
        for (Placed<T> next : placed) {
            if (next.perGpu() > best) {
                best = next.perGpu();
                frontier.addFirst(next.candidate());
            }
        }
        return List.copyOf(frontier);
    }

    /**
     * A frontier for each dataset, and so for each input and output length. Only clean points take part.
     *
     * @throws IllegalArgumentException if one has no GPU count
     */
    public static Map<String, List<Point>> of(Results results) {
        Map<String, List<Point>> byLengths = results.points().stream()
                .filter(Point::isClean)
                .collect(Collectors.groupingBy(Frontier::datasetOf, LinkedHashMap::new, Collectors.toList()));
        byLengths.replaceAll((lengths, points) -> of(points, Frontier::means));
        return Collections.unmodifiableMap(byLengths);
    }

    private static String datasetOf(Point point) {
        Map<String, String> metadata = point.forks().get(0).get(0).metadata();
        if (!metadata.containsKey("server.gpus")) {
            throw new IllegalArgumentException(point.name()
                    + " has no GPU count; give its launcher a platform or gpus(n), or set the metadata server.gpus");
        }
        return metadata.getOrDefault("workload.dataset", "")
                + (metadata.containsKey("workload.datasetDigest") ? " #" + metadata.get("workload.datasetDigest") : "");
    }

    private static Scores means(Point point) {
        Map<Metric, Double> means = new HashMap<>();
        Stream.of(Metric.TOKENS_PER_USER, Metric.TOKENS_PER_GPU)
                .forEach(metric -> point.estimate(metric).ifPresent(estimate -> means.put(metric, estimate.mean())));
        return Scores.of(means);
    }
}
