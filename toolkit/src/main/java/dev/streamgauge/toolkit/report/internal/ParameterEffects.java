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

/** Which of a sweep's settings mattered: each value's effect on a figure, fitted together with those of the other settings. */
final class ParameterEffects {
    private static final int PASSES = 50;

    private ParameterEffects() {}

    private record Effect(String setting, String best, String worst, double gain) {}

    static void addTo(Document document, List<ReportPoint> all, Metric goal) {
        List<ReportPoint> entries = all.stream()
                .filter(entry -> entry.point.isClean() && entry.mean(goal) > 0)
                .toList();
        List<String> settings = entries.stream()
                .flatMap(entry -> entry.point.params().keySet().stream())
                .distinct()
                .filter(name -> entries.stream()
                                .map(entry -> valueOf(entry, name))
                                .distinct()
                                .count()
                        > 1)
                .toList();
        // With fewer points than effects, any fit would be exact and mean nothing.
        if (settings.size() < 2
                || entries.size()
                        <= 1
                                + settings.stream()
                                        .mapToInt(name -> (int) entries.stream()
                                                        .map(entry -> valueOf(entry, name))
                                                        .distinct()
                                                        .count()
                                                - 1)
                                        .sum()) {
            return;
        }
        List<Effect> effects = fitted(entries, settings, goal);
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

    /** Effects multiply, so the fit is of logarithms. Each pass gives one setting what the others leave unexplained. */
    private static List<Effect> fitted(List<ReportPoint> entries, List<String> settings, Metric goal) {
        double[] rest = entries.stream()
                .mapToDouble(entry -> (goal.isHigherBetter() ? 1 : -1) * Math.log(entry.mean(goal)))
                .toArray();
        Map<String, Map<String, List<Integer>>> rows = new LinkedHashMap<>();
        settings.forEach(name -> rows.put(
                name,
                IntStream.range(0, rest.length).boxed().collect(Copies.groupedBy(i -> valueOf(entries.get(i), name)))));
        Map<String, Map<String, Double>> levels = new LinkedHashMap<>();
        for (int pass = 0; pass < PASSES; pass++) {
            rows.forEach((name, byValue) -> byValue.forEach((value, own) -> {
                double step = own.stream().mapToDouble(i -> rest[i]).average().orElseThrow();
                own.forEach(i -> rest[i] -= step);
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

    private static String valueOf(ReportPoint entry, String setting) {
        return entry.point.params().getOrDefault(setting, "unset");
    }
}
