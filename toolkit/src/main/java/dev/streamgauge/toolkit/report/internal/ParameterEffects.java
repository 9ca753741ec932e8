package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * Adds the "What mattered" table and chart to a sweep's report. It estimates how much each parameter changes a metric,
 * by fitting the effects of all the parameters together.
 */
final class ParameterEffects {
    private static final int PASSES = 50;

    private ParameterEffects() {}

    /** The gain of a parameter's best value over its worst, with a 95% interval that allows for those two having been picked from all. */
    private record Effect(
            String setting, String best, String worst, double gain, double lowerBound, double upperBound) {
        boolean isShown() {
            return lowerBound > 0;
        }
    }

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
        List<Effect> effects = fitted(points, settings, goal, points.size() - 1 - effectCount);
        String gain = "Gain in " + goal + " (%)";
        Table table = new Table("What mattered", 3, "Setting", "Best value", "Worst value", gain, "95% interval (%)");
        for (Effect effect : effects) {
            table.add(
                    Cell.of(effect.setting),
                    Cell.of(effect.isShown() ? effect.best : "no difference is shown"),
                    Cell.of(effect.isShown() ? effect.worst : ""),
                    effect.isShown() ? new Cell(Text.decimals(100 * effect.gain, 0), effect.gain) : Cell.ABSENT,
                    new Cell(
                            Text.decimals(100 * effect.lowerBound, 0) + " to "
                                    + Text.decimals(100 * effect.upperBound, 0),
                            effect.lowerBound));
        }
        document.add(table);
        if (effects.stream().anyMatch(Effect::isShown)) {
            document.charts.add(new Chart(
                    "What mattered",
                    "",
                    Chart.Kind.BARS,
                    gain,
                    "",
                    List.of(new Chart.Series(
                            "best value against worst",
                            effects.stream()
                                    .filter(Effect::isShown)
                                    .map(effect -> new Chart.Mark(
                                            100 * effect.gain,
                                            0,
                                            effect.setting,
                                            effect.best + " against " + effect.worst))
                                    .toList()))));
        }
        document.json.put(
                "effects",
                effects.stream()
                        .map(effect -> Json.object()
                                .with("setting", effect.setting)
                                .with("best", effect.isShown() ? effect.best : null)
                                .with("worst", effect.isShown() ? effect.worst : null)
                                .with("gain", effect.gain)
                                .with("lowerBound", Export.finite(effect.lowerBound))
                                .with("upperBound", Export.finite(effect.upperBound)))
                        .toList());
    }

    /**
     * Fits the effects by backfitting: each pass assigns to each parameter the residual that the others leave. Effects
     * multiply, so the fit uses logarithms.
     */
    private static List<Effect> fitted(
            List<ReportPoint> points, List<String> settings, Metric goal, long degreesOfFreedom) {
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
        // The residuals hold both the noise and whatever the parameters do together, so the intervals cover both.
        double variance =
                Arrays.stream(residuals).map(residual -> residual * residual).sum() / (double) degreesOfFreedom;
        List<Effect> effects = new ArrayList<>();
        levels.forEach((name, byValue) -> {
            Map.Entry<String, Double> best = Collections.max(byValue.entrySet(), Map.Entry.comparingByValue());
            Map.Entry<String, Double> worst = Collections.min(byValue.entrySet(), Map.Entry.comparingByValue());
            double comparisons = settings.size() * byValue.size() * (byValue.size() - 1) / 2.0;
            double criticalT =
                    TDistribution.of((double) degreesOfFreedom).inverseSurvivalProbability(0.025 / comparisons);
            double error = criticalT
                    * Math.sqrt(variance
                            * (1.0 / countWith(points, name, best.getKey())
                                    + 1.0 / countWith(points, name, worst.getKey())));
            double gap = best.getValue() - worst.getValue();
            effects.add(new Effect(
                    name,
                    best.getKey(),
                    worst.getKey(),
                    Math.expm1(gap),
                    Math.expm1(gap - error),
                    Math.expm1(gap + error)));
        });
        effects.sort(
                Comparator.comparing((Effect effect) -> !effect.isShown()).thenComparingDouble(effect -> -effect.gain));
        return effects;
    }

    private static long countWith(List<ReportPoint> points, String setting, String value) {
        return points.stream()
                .filter(point -> valueOf(point, setting).equals(value))
                .count();
    }

    private static long countValues(List<ReportPoint> points, String setting) {
        return points.stream().map(point -> valueOf(point, setting)).distinct().count();
    }

    private static String valueOf(ReportPoint point, String setting) {
        return point.data.params().getOrDefault(setting, "unset");
    }
}
