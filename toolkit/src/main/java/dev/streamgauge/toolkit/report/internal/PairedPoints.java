package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two sides of a comparison, and which of their points belong together. */
final class PairedPoints {
    final ReportLayout catalog;
    final String nameOfA;
    final String nameOfB;
    final List<ReportPoint> a;
    final List<ReportPoint> b;
    final List<Pair> pairs = new ArrayList<>();

    /** Points with no counterpart, and why. */
    final List<String> unmatched = new ArrayList<>();

    record Pair(String name, Point a, Point b) {}

    private PairedPoints(
            ReportLayout catalog, String nameOfA, List<ReportPoint> a, String nameOfB, List<ReportPoint> b) {
        this.catalog = catalog;
        this.nameOfA = nameOfA;
        this.nameOfB = nameOfB;
        this.a = a;
        this.b = b;
        match();
    }

    static PairedPoints of(List<Found> a, List<Found> b, View view) {
        ReportLayout catalog = new ReportLayout(view, List.of(a, b));
        Map.of("A", catalog.sides.get(0), "B", catalog.sides.get(1)).forEach((side, entries) -> {
            boolean several =
                    entries.stream().map(entry -> entry.series).distinct().count() > 1;
            entries.forEach(entry -> entry.series = side + (several || !entry.hasRuns() ? ": " + entry.series : ""));
        });
        return new PairedPoints(
                catalog, source(a, "the baseline"), catalog.sides.get(0), source(b, "this run"), catalog.sides.get(1));
    }

    static PairedPoints within(ReportLayout catalog) {
        List<ReportPoint> all = catalog.entries;
        Map<String, List<ReportPoint>> series =
                all.stream().filter(ReportPoint::hasRuns).collect(Copies.groupedBy(entry -> entry.series));
        if (series.size() != 2 && all.size() == 2) {
            all.forEach(entry -> entry.series = entry.point.name());
            return new PairedPoints(
                    catalog, all.get(0).series, all.subList(0, 1), all.get(1).series, all.subList(1, 2));
        }
        if (series.size() != 2) {
            String found = "are " + series.size() + " series "
                    + Text.oneLine(series.keySet().toString(), 300);
            throw new IllegalArgumentException(
                    "There " + (all.size() == 1 ? "is one point" : found)
                            + ", and a comparison needs two. Name a second file, or group by a key that has two values (--group-by)");
        }
        List<String> names = List.copyOf(series.keySet());
        List<List<ReportPoint>> points = List.copyOf(series.values());
        PairedPoints sides = new PairedPoints(catalog, names.get(0), points.get(0), names.get(1), points.get(1));
        all.stream()
                .filter(entry -> !entry.hasRuns())
                .forEach(entry -> sides.unmatched.add(entry.point.name() + " has no runs"));
        return sides;
    }

    private static String source(List<Found> side, String otherwise) {
        String name = Text.oneLine(
                side.stream().map(found -> found.input().toString()).distinct().collect(Collectors.joining(", ")), 200);
        return name.isEmpty() ? otherwise : name;
    }

    private void match() {
        boolean byName = Stream.concat(a.stream(), b.stream()).allMatch(entry -> entry.found.sweep() != null)
                && !Collections.disjoint(
                        values(a, entry -> entry.point.name()), values(b, entry -> entry.point.name()));
        if (!byName && a.size() == 1 && b.size() == 1) {
            pairs.add(new Pair(a.get(0).load.isEmpty() ? "the run" : a.get(0).load, a.get(0).point, b.get(0).point));
            return;
        }
        // A trait with no value in common, such as the framework, is what the sides differ in.
        List<String> shared = a.stream()
                .flatMap(entry -> entry.traits.keySet().stream())
                .distinct()
                .filter(trait -> !Collections.disjoint(
                        values(a, entry -> entry.traits.get(trait)), values(b, entry -> entry.traits.get(trait))))
                .toList();
        // Where runs do not record their load, only the same file name says that two are of the same point.
        Function<ReportPoint, Object> key = entry -> byName || entry.hasUnknownLoad()
                ? entry.point.name()
                : Arrays.asList(
                        entry.lengths,
                        entry.load,
                        shared.stream().map(entry.traits::get).toList());
        Map<Object, List<ReportPoint>> firsts = a.stream().collect(Copies.groupedBy(key));
        Map<Object, List<ReportPoint>> seconds = b.stream().collect(Copies.groupedBy(key));
        List<String> telling = tellingApart(shared);
        for (Object each : Copies.joined(firsts, seconds).keySet()) {
            List<ReportPoint> first = firsts.getOrDefault(each, List.of());
            List<ReportPoint> second = seconds.getOrDefault(each, List.of());
            ReportPoint sample = (first.isEmpty() ? second : first).get(0);
            String name = ReportPoint.joined(
                    Text.join(", ", telling, trait -> trait + "=" + sample.traits.getOrDefault(trait, "unset")),
                    sample.panel,
                    sample.load);
            name = byName || sample.hasUnknownLoad() || !sample.hasRuns() || name.isEmpty()
                    ? sample.point.name()
                    : name;
            if (first.size() == 1 && second.size() == 1) {
                pairs.add(new Pair(name, first.get(0).point, second.get(0).point));
            } else if (first.isEmpty() || second.isEmpty()) {
                unmatched.add(name + (first.isEmpty() ? " has no baseline in A" : " did not run in B"));
            } else {
                unmatched.add(
                        name
                                + " matches several runs, which differ in their labels or workloads; compare them one file at a time");
            }
        }
    }

    /** Those that differ between points of the same load and lengths. */
    private List<String> tellingApart(List<String> traits) {
        Collection<List<ReportPoint>> alike = Stream.concat(a.stream(), b.stream())
                .filter(ReportPoint::hasRuns)
                .collect(Collectors.groupingBy(entry -> List.of(entry.panel, entry.load)))
                .values();
        return traits.stream()
                .filter(trait -> alike.stream()
                        .anyMatch(group -> group.stream()
                                        .map(entry -> entry.value(trait))
                                        .distinct()
                                        .count()
                                > 1))
                .toList();
    }

    private static Set<String> values(List<ReportPoint> side, Function<ReportPoint, @Nullable String> value) {
        return side.stream().map(value).filter(Objects::nonNull).collect(Collectors.toSet());
    }
}
