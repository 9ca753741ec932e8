package dev.streamgauge.internal.tune;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives each of a tuner's candidates coordinates, with one axis for each parameter that varies, so that
 * {@link GaussianProcess} can measure distances. A parameter whose values are all numbers is ordered, and any other is
 * categorical. It also guesses from the parameters' names and values whether one candidate needs more memory than
 * another.
 */
final class ParameterSpace {
    /** Matches the names of parameters for which a higher value can need less memory. */
    private static final Pattern RELIEVES_MEMORY =
            Pattern.compile("(?i)(.*[-_])?[tpde]p(size|[-_].*)?|.*(parallel|gpus|offload|util|frac|mem).*");

    private final List<String> names;
    private final boolean[] isOrdered;
    private final boolean[] takesMemory;

    /** Indexed by candidate and then by axis. An ordered value has its rank scaled to 0..1, and a categorical value has its index. */
    private final double[][] coordinates;

    ParameterSpace(List<Map<String, String>> candidates) {
        names = candidates.stream()
                .flatMap(candidate -> candidate.keySet().stream())
                .distinct()
                .filter(name -> candidates.stream()
                                .map(candidate -> candidate.getOrDefault(name, ""))
                                .distinct()
                                .count()
                        > 1)
                .toList();
        isOrdered = new boolean[names.size()];
        takesMemory = new boolean[names.size()];
        coordinates = new double[candidates.size()][names.size()];
        for (int axis = 0; axis < names.size(); axis++) {
            String name = names.get(axis);
            List<String> values = new ArrayList<>(candidates.stream()
                    .map(candidate -> candidate.getOrDefault(name, ""))
                    .distinct()
                    .toList());
            isOrdered[axis] = values.stream().allMatch(value -> value.matches("\\d{1,15}(\\.\\d+)?[kK]?|inf"));
            takesMemory[axis] = isOrdered[axis]
                    && !Set.copyOf(values).equals(Set.of("0", "1"))
                    && !RELIEVES_MEMORY.matcher(name).matches();
            if (isOrdered[axis]) {
                values.sort(Comparator.comparingDouble(value ->
                        Double.parseDouble(value.replace("inf", "Infinity").replaceFirst("[kK]", "e3"))));
            }
            Map<String, Integer> ranks = new HashMap<>();
            values.forEach(value -> ranks.put(value, ranks.size()));
            for (int i = 0; i < candidates.size(); i++) {
                coordinates[i][axis] = ranks.getOrDefault(candidates.get(i).getOrDefault(name, ""), 0)
                        / (isOrdered[axis] ? values.size() - 1.0 : 1);
            }
        }
    }

    int size() {
        return coordinates.length;
    }

    int axes() {
        return names.size();
    }

    /** Returns the distance between two candidates along one axis, from 0 to 1. */
    double distance(int a, int b, int axis) {
        double difference = Math.abs(coordinates[a][axis] - coordinates[b][axis]);
        return isOrdered[axis] ? difference : Math.min(1, difference);
    }

    double distanceFromMiddle(int candidate) {
        return IntStream.range(0, axes())
                .filter(axis -> isOrdered[axis])
                .mapToDouble(axis -> Math.abs(coordinates[candidate][axis] - 0.5))
                .sum();
    }

    /** Whether the candidate differs from the other only by higher values of parameters that take memory. */
    boolean needsMoreMemory(int candidate, int other) {
        return IntStream.range(0, axes())
                .allMatch(axis -> coordinates[candidate][axis] == coordinates[other][axis]
                        || (takesMemory[axis] && coordinates[candidate][axis] > coordinates[other][axis]));
    }
}
