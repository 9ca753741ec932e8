package dev.streamgauge.internal.measure;

import dev.streamgauge.result.Metric;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Lets the thousands of runs in a sweep share one copy of the names and values that they have in common. */
public final class Interner {
    private final Map<String, String> texts = new HashMap<>();
    private final Map<Metric, Metric> metrics = new HashMap<>();

    Map<String, String> texts(Map<String, String> metadata) {
        Map<String, String> shared = new LinkedHashMap<>();
        metadata.forEach((key, value) -> shared.put(
                texts.computeIfAbsent(key, Function.identity()), texts.computeIfAbsent(value, Function.identity())));
        return shared;
    }

    Map<Metric, Double> figures(Map<Metric, Double> scores) {
        Map<Metric, Double> shared = new LinkedHashMap<>();
        scores.forEach((metric, value) -> shared.put(metrics.computeIfAbsent(metric, Function.identity()), value));
        return shared;
    }
}
