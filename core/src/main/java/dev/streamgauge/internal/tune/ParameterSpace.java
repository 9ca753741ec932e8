package dev.streamgauge.internal.tune;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Settings as places. A variable whose values are all numbers has an order, and the values of any other are only different. */
final class ParameterSpace {
    /** More of these can need less memory. */
    private static final Pattern RELIEVES_MEMORY =
            Pattern.compile("(?i)(.*[-_])?[tpde]p(size|[-_].*)?|.*(parallel|gpus|offload|util|frac|mem).*");

    private final List<String> names;
    private final boolean[] isOrdered;
    private final boolean[] takesMemory;

    /** By setting and then by variable: from 0 to 1 along the order, or else the value's number. */
    private final double[][] places;

    ParameterSpace(List<Map<String, String>> settings) {
        names = settings.stream()
                .flatMap(setting -> setting.keySet().stream())
                .distinct()
                .filter(name -> settings.stream()
                                .map(setting -> setting.getOrDefault(name, ""))
                                .distinct()
                                .count()
                        > 1)
                .toList();
        isOrdered = new boolean[names.size()];
        takesMemory = new boolean[names.size()];
        places = new double[settings.size()][names.size()];
        for (int axis = 0; axis < names.size(); axis++) {
            String name = names.get(axis);
            List<String> values = new ArrayList<>(settings.stream()
                    .map(setting -> setting.getOrDefault(name, ""))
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
            for (int i = 0; i < settings.size(); i++) {
                places[i][axis] = ranks.getOrDefault(settings.get(i).getOrDefault(name, ""), 0)
                        / (isOrdered[axis] ? values.size() - 1.0 : 1);
            }
        }
    }

    int size() {
        return places.length;
    }

    int axes() {
        return names.size();
    }

    /** From 0 to 1. */
    double distance(int a, int b, int axis) {
        double gap = Math.abs(places[a][axis] - places[b][axis]);
        return isOrdered[axis] ? gap : Math.min(1, gap);
    }

    double distanceFromMiddle(int setting) {
        return IntStream.range(0, axes())
                .filter(axis -> isOrdered[axis])
                .mapToDouble(axis -> Math.abs(places[setting][axis] - 0.5))
                .sum();
    }

    /** Whether it differs from the other only by being larger in ways that take memory. */
    boolean isBeyond(int setting, int other) {
        return IntStream.range(0, axes())
                .allMatch(axis -> places[setting][axis] == places[other][axis]
                        || (takesMemory[axis] && places[setting][axis] > places[other][axis]));
    }
}
