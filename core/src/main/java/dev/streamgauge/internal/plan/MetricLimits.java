package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.metric.MetricSpec;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import dev.streamgauge.result.Metric;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Reads and writes objectives: the worst that each metric may be, in its unit. */
public final class MetricLimits {
    /** A metric of the user's own is written with its unit and its direction, since its name does not give them. */
    static final ValueType<Map<Metric, Double>> TYPE = new ValueType<>(
            ValueType.Shape.PAIRS, "METRIC=LIMIT", Map.of("type", "object"), MetricLimits::read, MetricLimits::write);

    private MetricLimits() {}

    /** Reads words such as {@code ttft.p99=500,tpot.p50<30ms}. {@code metrics} gives the metric that has a name, or throws. */
    public static Map<Metric, Double> parse(String name, List<String> words, Function<String, Metric> metrics) {
        Map<Metric, Double> limits = new LinkedHashMap<>();
        for (String word : words) {
            for (String limit : word.split(",", -1)) {
                String[] parts = limit.strip().split("\\s*(<=?|>=?|[=:])\\s*", 2);
                if (parts.length < 2) {
                    throw SettingValues.bad(name, limit, "use a metric, = and its limit, such as ttft.p99=500");
                }
                Metric metric = SettingValues.named(name, () -> metrics.apply(parts[0]));
                double worst = SettingValues.quantity(name + " " + metric, parts[1], metric.unit());
                if (limit.contains(metric.isHigherBetter() ? "<" : ">") || !(worst >= 0 && Double.isFinite(worst))) {
                    String bound = metric.isHigherBetter() ? "least" : "most";
                    throw SettingValues.bad(
                            name, limit, "give the " + bound + " that " + metric + " may be, as in " + metric + "=500");
                }
                limits.put(metric, worst);
            }
        }
        return Collections.unmodifiableMap(limits);
    }

    private static Map<Metric, Double> read(String name, Object written) {
        if (!(written instanceof Map<?, ?> byName)) {
            List<?> words = written instanceof List<?> items ? items : List.of(written);
            return parse(name, words.stream().map(String::valueOf).toList(), MetricLimits::known);
        }
        Map<Metric, Double> limits = new LinkedHashMap<>();
        byName.forEach((key, limit) -> {
            if (limit instanceof Map<?, ?> own) {
                String unit = String.valueOf(own.get("unit"));
                boolean isHigherBetter = Objects.equals(own.get("higherIsBetter"), true);
                limits.put(
                        Metrics.of(MetricSpec.named(String.valueOf(key), unit, isHigherBetter)),
                        SettingValues.number(name, String.valueOf(own.get("limit"))));
            } else {
                limits.putAll(parse(name, List.of(key + "=" + limit), MetricLimits::known));
            }
        });
        return Collections.unmodifiableMap(limits);
    }

    private static Metric known(String name) {
        return MetricNames.find(name, List.of())
                .orElseThrow(() -> SettingValues.bad(
                        "the metric", name, "use one of " + String.join(", ", MetricNames.choices(List.of()))));
    }

    private static Object write(Map<Metric, Double> limits) {
        Json.Fields byName = Json.object();
        limits.forEach((metric, worst) -> byName.put(
                metric.name(),
                MetricNames.find(metric.name(), List.of()).isPresent()
                        ? worst
                        : Json.object()
                                .with("limit", worst)
                                .with("unit", metric.unit())
                                .with("higherIsBetter", metric.isHigherBetter())));
        return byName;
    }
}
