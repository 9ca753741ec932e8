package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Adds the "What mattered" table and chart to a sweep's report. It estimates how much each parameter changes a metric,
 * by fitting the effects of all the parameters together.
 */
final class ParameterEffects {
    private static final int PASSES = 50;

    private ParameterEffects() {}

    private record Effect(String setting, String best, String worst, double gain) {}

    static void addTo(Document document, List<ReportPoint> all, Metric goal) {
        List<ReportPoint> points = all.stream()
                .filter(point -> point.data.isClean() && point.mean(goal) > 0)
                .toList();
        List<String> settings = points.stream()
                .flatMap(point -> point.data.params().keySet().stream())
                .distinct()
                .filter(name -> countValues(points, name) > 1)
                .toList();
        // With fewer points than effects, any fit would be exact and mean nothing.
        long effectCount = settings.stream()
                .mapToLong(name -> countValues(points, name) - 1)
                .sum();
        if (settings.size() < 2 || points.size() <= 1 + effectCount) {
            return;
        }
        List<Effect> effects = fitted(points, settings, goal);
        String gain = "Gain in " + goal + " (%)";
        Table table = new Table("What mattered", 3, "Setting", "Best value", "Worst value", gain);
        effects.forEach(effect -> table.add(
                Cell.of(effect.setting),
                Cell.of(effect.best),
                Cell.of(effect.worst),
                new Cell(Text.decimals(100 * effect.gain, 0), effect.gain)));
        document.add(table);
        document.charts.add(new Chart(
                "What mattered",
                "",
                Chart.Kind.BARS,
                gain,
                "",
                List.of(new Chart.Series(
                        "best value against worst",
                        effects.stream()
                                .map(effect -> new Chart.Mark(
                                        100 * effect.gain, 0, effect.setting, effect.best + " against " + effect.worst))
                                .toList()))));
        document.json.put(
                "effects",
                effects.stream()
                        .map(effect -> Json.object()
                                .with("setting", effect.setting)
                                .with("best", effect.best)
                                .with("worst", effect.worst)
                                .with("gain", effect.gain))
                        .toList());
    }

    /**
     * Fits the effects by backfitting: each pass assigns to each parameter the residual that the others leave. Effects
     * multiply, so the fit uses logarithms.
     */
    private static List<Effect> fitted(List<ReportPoint> points, List<String> settings, Metric goal) {
        double[] residuals = points.stream()
                .mapToDouble(point -> (goal.isHigherBetter() ? 1 : -1) * Math.log(point.mean(goal)))
                .toArray();
        Map<String, Map<String, List<Integer>>> rows = new LinkedHashMap<>();
        settings.forEach(name -> rows.put(
                name,
                IntStream.range(0, residuals.length)
                        .boxed()
                        .collect(Copies.groupedBy(i -> valueOf(points.get(i), name)))));
        Map<String, Map<String, Double>> levels = new LinkedHashMap<>();
        for (int pass = 0; pass < PASSES; pass++) {
            rows.forEach((name, byValue) -> byValue.forEach((value, own) -> {
                double step =
                        own.stream().mapToDouble(i -> residuals[i]).average().orElseThrow();
                own.forEach(i -> residuals[i] -= step);
                levels.computeIfAbsent(name, key -> new LinkedHashMap<>()).merge(value, step, Double::sum);
            }));
        }
        return levels.entrySet().stream()
                .map(setting -> {
                    Map.Entry<String, Double> best =
                            Collections.max(setting.getValue().entrySet(), Map.Entry.comparingByValue());
                    Map.Entry<String, Double> worst =
                            Collections.min(setting.getValue().entrySet(), Map.Entry.comparingByValue());
                    return new Effect(
                            setting.getKey(),
                            best.getKey(),
                            worst.getKey(),
                            Math.expm1(best.getValue() - worst.getValue()));
                })
                .sorted(Comparator.comparingDouble(effect -> -effect.gain))
                .toList();
    }

    private static long countValues(List<ReportPoint> points, String setting) {
        return points.stream().map(point -> valueOf(point, setting)).distinct().count();
    }

    private static String valueOf(ReportPoint point, String setting) {
        return point.data.params().getOrDefault(setting, "unset");
    }
}
