package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.internal.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which series each point belongs to. A series is one curve on a chart: points that differ only in their load.
 * It is named by the values of the keys, such as a label or a parameter, that set it apart from the others.
 */
final class SeriesGrouping {
    /** These keys say where a run was found. They are tried last, when nothing that the runs record tells them apart. */
    private static final List<String> SOURCE_KEYS = List.of("input", "file", "run");

    private final List<ReportPoint> points;
    private final List<ReportPoint> measured;

    SeriesGrouping(List<ReportPoint> points) {
        this.points = points;
        this.measured = points.stream().filter(ReportPoint::hasRuns).toList();
    }

    static void requireKnown(String key, List<ReportPoint> measured) {
        if (measured.stream().allMatch(point -> point.value(key).isEmpty())) {
            Set<String> known = new LinkedHashSet<>();
            measured.forEach(point -> known.addAll(point.traits.keySet()));
            known.add("file");
            throw SettingValues.bad("the key to group by", key, Spelling.advice(key, known));
        }
    }

    void assign(List<String> groupBy) {
        List<String> common = groupBy.isEmpty() ? chooseKeys() : groupBy;
        points.forEach(point -> point.series = point.data.name());
        for (List<ReportPoint> panel : measured.stream()
                .collect(Copies.groupedBy(point -> point.panel))
                .values()) {
            List<String> keys = groupBy.isEmpty() ? new SeriesGrouping(panel).withoutCollisions(common) : groupBy;
            List<String> shown = namingKeys(panel, keys);
            panel.forEach(point -> point.series = shown.isEmpty() ? "the server" : name(point, shown));
        }
    }

    /**
     * Returns the keys that have values in this panel. If none has, it returns one key that all the points share, to
     * name their single series.
     */
    private static List<String> namingKeys(List<ReportPoint> panel, List<String> keys) {
        Predicate<String> hasValue =
                key -> panel.stream().anyMatch(point -> !point.value(key).isEmpty());
        Stream<String> shared = Stream.of("label", "framework", "benchmark", "model", "run")
                .filter(hasValue.and(key ->
                        panel.stream().map(point -> point.value(key)).distinct().count() == 1));
        return keys.stream().anyMatch(hasValue)
                ? keys.stream().filter(hasValue).toList()
                : shared.limit(1).toList();
    }

    /**
     * Chooses the keys to group by when the user names none. A key is taken if it splits the series so far. It is
     * skipped if it only changes along with the load, as a label like "c16" does, or if it gives every run a series of
     * its own, as a date does.
     */
    private List<String> chooseKeys() {

        List<String> keys = new ArrayList<>();
        Function<ReportPoint, Object> series =
                point -> List.of(point.panel, keys.stream().map(point::value).toList());
        Function<ReportPoint, Object> seriesAndLoad = point -> List.of(series.apply(point), point.load);
        for (String key : candidates()) {
            int seriesWithKey = countDistinct(point -> List.of(series.apply(point), point.value(key)));
            int pointsWithKey = countDistinct(point -> List.of(seriesAndLoad.apply(point), point.value(key)));
            int pointCount = countDistinct(seriesAndLoad);
            boolean isSource = SOURCE_KEYS.contains(key);
            boolean followsLoad = seriesWithKey == pointCount && seriesWithKey == pointsWithKey;
            boolean isolatesEveryRun = seriesWithKey == measured.size() && (isSource || measured.size() > 2);
            boolean splits = seriesWithKey > countDistinct(series) && (!isSource || pointsWithKey > pointCount);
            if (splits && !followsLoad && !isolatesEveryRun) {
                keys.add(key);
            }
        }
        return keys;
    }

    private List<String> candidates() {
        return Stream.concat(measured.stream().flatMap(point -> point.traits.keySet().stream()), SOURCE_KEYS.stream())
                .distinct()
                .toList();
    }

    /** Adds keys until no series has two points at the same load, since a curve can show only one there. */
    private List<String> withoutCollisions(List<String> chosen) {
        List<String> keys = new ArrayList<>(chosen);
        Function<ReportPoint, Object> seriesAndLoad =
                point -> List.of(keys.stream().map(point::value).toList(), point.load);
        for (String key : candidates()) {
            if (countDistinct(point -> List.of(seriesAndLoad.apply(point), point.value(key)))
                    > countDistinct(seriesAndLoad)) {
                keys.add(key);
            }
        }
        return keys;
    }

    private static String name(ReportPoint point, List<String> keys) {
        String name = keys.stream()
                .filter(key -> !point.value(key).isEmpty())
                .map(key -> (needsItsKey(point, key) ? key + "=" : "") + point.value(key))
                .collect(Collectors.joining(", "));
        return name.isEmpty() ? "no " + keys.get(0) : name;
    }

    /** A label, a model or a file names itself. The value of a variable, or a bare number, does not. */
    private static boolean needsItsKey(ReportPoint point, String key) {
        return point.data.params().containsKey(key)
                || point.metadata.containsKey("user." + key)
                || point.value(key).matches("(?i)[\\d.]+|true|false|on|off|none");
    }

    private int countDistinct(Function<ReportPoint, Object> key) {
        return (int) measured.stream().map(key).distinct().count();
    }
}
