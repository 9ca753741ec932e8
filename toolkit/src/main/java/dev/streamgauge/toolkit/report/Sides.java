package dev.streamgauge.toolkit.report;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The two sides of a comparison, and which of their points belong together. */
final class Sides {
    final Catalog catalog;
    final String nameOfA;
    final String nameOfB;
    final List<Entry> a;
    final List<Entry> b;
    final List<Pair> pairs = new ArrayList<>();

    /** Points with no counterpart, and why. */
    final List<String> unmatched = new ArrayList<>();

    record Pair(String name, Point a, Point b) {}

    private Sides(Catalog catalog, String nameOfA, List<Entry> a, String nameOfB, List<Entry> b) {
        this.catalog = catalog;
        this.nameOfA = nameOfA;
        this.nameOfB = nameOfB;
        this.a = a;
        this.b = b;
        match();
    }

    static Sides of(List<Found> a, List<Found> b, Report.Options options) {
        Catalog catalog = new Catalog(Stream.concat(a.stream(), b.stream()).toList(), options);
        List<Entry> first = catalog.entries.subList(0, a.size());
        List<Entry> second = catalog.entries.subList(a.size(), catalog.entries.size());
        Sides sides = new Sides(catalog, source(a, "the baseline"), first, source(b, "this run"), second);
        // Series are chosen again for each side, since what tells the sides apart is already said by A and B.
        Map.of("A", first, "B", second).forEach((side, entries) -> {
            List<Entry> alone =
                    new Catalog(entries.stream().map(entry -> entry.found).toList(), options).entries;
            boolean several =
                    alone.stream().map(entry -> entry.series).distinct().count() > 1;
            IntStream.range(0, entries.size())
                    .forEach(i -> entries.get(i).series = side + (several ? ": " + alone.get(i).series : ""));
        });
        return sides;
    }

    static Sides within(Catalog catalog) {
        List<Entry> all = catalog.entries;
        Map<String, List<Entry>> series = all.stream()
                .filter(Entry::hasRuns)
                .collect(Collectors.groupingBy(entry -> entry.series, LinkedHashMap::new, Collectors.toList()));
        if (series.size() != 2 && all.size() == 2) {
            all.forEach(entry -> entry.series = entry.point.name());
            return new Sides(catalog, all.get(0).series, all.subList(0, 1), all.get(1).series, all.subList(1, 2));
        }
        if (series.size() != 2) {
            throw new IllegalArgumentException(
                    "There "
                            + (all.size() == 1
                                    ? "is one run"
                                    : "are " + series.size() + " series "
                                            + Text.oneLine(series.keySet().toString(), 300))
                            + ", and a comparison needs two. Name a second file, or group by a key that has two values (--group-by)");
        }
        List<String> names = List.copyOf(series.keySet());
        Sides sides = new Sides(
                catalog,
                names.get(0),
                requireNonNull(series.get(names.get(0))),
                names.get(1),
                requireNonNull(series.get(names.get(1))));
        all.stream()
                .filter(entry -> !entry.hasRuns())
                .forEach(entry -> sides.unmatched.add(entry.point.name() + " has no runs"));
        return sides;
    }

    private static String source(List<Found> side, String otherwise) {
        List<Path> files = side.stream().map(Found::file).distinct().toList();
        String name = files.size() == 1
                ? files.get(0).toString()
                : Objects.toString(files.get(0).getParent(), "");
        return name.isEmpty() ? otherwise : name;
    }

    private void match() {
        Map<Object, List<Entry>> left = repeats(a);
        Map<Object, List<Entry>> right = repeats(b);
        boolean byName = Stream.concat(a.stream(), b.stream()).allMatch(entry -> entry.found.sweep() != null)
                && a.stream()
                        .anyMatch(first ->
                                b.stream().anyMatch(second -> first.point.name().equals(second.point.name())));
        if (!byName && left.size() == 1 && right.size() == 1) {
            pairs.add(new Pair(a.get(0).load().isEmpty() ? "the run" : a.get(0).load(), pooled(a), pooled(b)));
            return;
        }
        // A trait with no value in common, such as the framework, is what the sides differ in.
        List<String> shared = a.stream()
                .flatMap(entry -> entry.traits.keySet().stream())
                .distinct()
                .filter(trait -> !Collections.disjoint(values(a, trait), values(b, trait)))
                .toList();
        Function<List<Entry>, Object> key = group -> byName
                ? group.get(0).point.name()
                : Arrays.asList(
                        group.get(0).lengths,
                        group.get(0).load(),
                        shared.stream().map(group.get(0).traits::get).toList());
        Map<Object, List<List<Entry>>> firsts =
                left.values().stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
        Map<Object, List<List<Entry>>> seconds =
                right.values().stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
        Stream.concat(firsts.keySet().stream(), seconds.keySet().stream())
                .distinct()
                .forEach(each -> {
                    List<List<Entry>> first = firsts.getOrDefault(each, List.of());
                    List<List<Entry>> second = seconds.getOrDefault(each, List.of());
                    Entry sample = (first.isEmpty() ? second : first).get(0).get(0);
                    String name = byName || !sample.hasRuns() ? sample.point.name() : nameOf(sample, shared);
                    if (first.size() == 1 && second.size() == 1) {
                        pairs.add(new Pair(name, pooled(first.get(0)), pooled(second.get(0))));
                    } else {
                        unmatched.add(name
                                + (first.isEmpty()
                                        ? " has no baseline in A"
                                        : second.isEmpty()
                                                ? " did not run in B"
                                                : " matches several runs that differ in their labels"));
                    }
                });
    }

    private String nameOf(Entry entry, List<String> shared) {
        String traits = shared.stream()
                .filter(trait -> catalog.entries.stream()
                        .filter(Entry::hasRuns)
                        .anyMatch(other -> other.load().equals(entry.load())
                                && catalog.panel(other).equals(catalog.panel(entry))
                                && !Objects.equals(other.traits.get(trait), entry.traits.get(trait))))
                .map(trait -> trait + "=" + entry.traits.getOrDefault(trait, "unset"))
                .collect(Collectors.joining(", "));
        String name = Catalog.joined(traits, catalog.panel(entry), entry.load());
        return name.isEmpty() ? entry.point.name() : name;
    }

    private static Set<String> values(List<Entry> side, String trait) {
        return side.stream()
                .map(entry -> entry.traits.get(trait))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    /** Loose runs that differ in nothing that they record are repeats of one point. */
    private static Map<Object, List<Entry>> repeats(List<Entry> side) {
        return side.stream()
                .collect(Collectors.groupingBy(
                        entry -> entry.found.sweep() != null
                                ? entry
                                : Arrays.asList(
                                        entry.traits,
                                        entry.lengths,
                                        entry.load(),
                                        entry.metadata.get("workload.requests")),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    /** Nothing says that they had a server each, so they count as iterations on one. */
    private static Point pooled(List<Entry> repeats) {
        Point first = repeats.get(0).point;
        return repeats.size() == 1
                ? first
                : Point.of(
                        first.benchmark(),
                        Map.of(),
                        List.of(repeats.stream().flatMap(Entry::runs).toList()));
    }
}
