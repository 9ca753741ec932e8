package dev.streamgauge.toolkit.report;

import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.internal.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sorts points into series, within which only the load differs. */
final class SeriesNames {
    /** Where a run was found tells runs apart only when nothing that they record does. */
    private static final List<String> PLACES = List.of("input", "file", "run");

    private final List<Entry> entries;
    private final List<Entry> measured;

    SeriesNames(List<Entry> entries) {
        this.entries = entries;
        this.measured = entries.stream().filter(Entry::hasRuns).toList();
    }

    static void requireKnown(String key, List<Entry> measured) {
        if (measured.stream().allMatch(entry -> entry.value(key).isEmpty())) {
            throw Flags.bad(
                    "the key to group by",
                    key,
                    Spelling.advice(
                            key,
                            Stream.concat(
                                            measured.stream().flatMap(entry -> entry.traits.keySet().stream()),
                                            Stream.of("file"))
                                    .distinct()
                                    .toList()));
        }
    }

    void assign(List<String> groupBy) {
        List<String> common = groupBy.isEmpty() ? chooseKeys() : groupBy;
        entries.forEach(entry -> entry.series = entry.point.name());
        for (List<Entry> panel : measured.stream()
                .collect(Collectors.groupingBy(entry -> entry.panel))
                .values()) {
            List<String> keys = (groupBy.isEmpty() ? new SeriesNames(panel).withoutCollisions(common) : groupBy)
                    .stream()
                            .filter(key -> panel.stream()
                                    .anyMatch(entry -> !entry.value(key).isEmpty()))
                            .toList();
            List<String> shown = !keys.isEmpty()
                    ? keys
                    : Stream.of("label", "framework", "benchmark", "model", "run")
                            .filter(key -> panel.stream()
                                    .allMatch(entry -> !entry.value(key).isEmpty()
                                            && entry.value(key)
                                                    .equals(panel.get(0).value(key))))
                            .limit(1)
                            .toList();
            panel.forEach(entry -> entry.series = shown.isEmpty() ? "all runs" : name(entry, shown));
        }
    }

    /** Whatever varies other than with the load, leaving out what names single runs. */
    private List<String> chooseKeys() {

        List<String> keys = new ArrayList<>();
        Function<Entry, Object> series =
                entry -> List.of(entry.panel, keys.stream().map(entry::value).toList());
        Function<Entry, Object> place = entry -> List.of(series.apply(entry), entry.load);
        for (String key : candidates()) {
            int split = distinct(entry -> List.of(series.apply(entry), entry.value(key)));
            boolean followsLoad = split == distinct(place)
                    && split == distinct(entry -> List.of(place.apply(entry), entry.value(key)));
            boolean namesRuns = split == measured.size() && (PLACES.contains(key) || measured.size() > 2);
            if (split > distinct(series)
                    && !followsLoad
                    && !namesRuns
                    && (!PLACES.contains(key)
                            || distinct(entry -> List.of(place.apply(entry), entry.value(key))) > distinct(place))) {
                keys.add(key);
            }
        }
        return keys;
    }

    private List<String> candidates() {
        return Stream.concat(measured.stream().flatMap(entry -> entry.traits.keySet().stream()), PLACES.stream())
                .distinct()
                .toList();
    }

    /** With whatever more it takes for no series to have two points at one load. */
    private List<String> withoutCollisions(List<String> chosen) {
        List<String> keys = new ArrayList<>(chosen);
        Function<Entry, Object> place =
                entry -> List.of(keys.stream().map(entry::value).toList(), entry.load);
        for (String key : candidates()) {
            if (distinct(entry -> List.of(place.apply(entry), entry.value(key))) > distinct(place)) {
                keys.add(key);
            }
        }
        return keys;
    }

    private static String name(Entry entry, List<String> keys) {
        String name = keys.stream()
                .filter(key -> !entry.value(key).isEmpty())
                .map(key -> (entry.value(key).matches("(?i)[\\d.]+|true|false|on|off|none") ? key + "=" : "")
                        + entry.value(key))
                .collect(Collectors.joining(", "));
        return name.isEmpty() ? "no " + keys.get(0) : name;
    }

    private int distinct(Function<Entry, Object> key) {
        return (int) measured.stream().map(key).distinct().count();
    }
}
