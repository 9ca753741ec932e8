package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits results into the sides A and B of a comparison, and pairs each point of A with its counterpart in B. */
final class PairedPoints {
    final ReportLayout layout;
    final String nameOfA;
    final String nameOfB;
    final List<ReportPoint> a;
    final List<ReportPoint> b;
    final List<Pair> pairs = new ArrayList<>();

    /** Each line names a point that has no counterpart, and says why. */
    final List<String> unmatched = new ArrayList<>();

    /** The points of B that A lacks. They are among {@link #unmatched} too, under these lines. */
    final Map<String, Point> newPoints = new LinkedHashMap<>();

    record Pair(String name, Point a, Point b) {}

    private PairedPoints(
            ReportLayout layout, String nameOfA, List<ReportPoint> a, String nameOfB, List<ReportPoint> b) {
        this.layout = layout;
        this.nameOfA = nameOfA;
        this.nameOfB = nameOfB;
        this.a = a;
        this.b = b;
        match();
    }

    static PairedPoints of(List<Found> a, List<Found> b, View view) {
        ReportLayout layout = new ReportLayout(view, List.of(a, b));
        Map.of("A", layout.sides.get(0), "B", layout.sides.get(1)).forEach((side, points) -> {
            boolean several =
                    points.stream().map(point -> point.series).distinct().count() > 1;
            points.forEach(point -> point.series = side + (several || !point.hasRuns() ? ": " + point.series : ""));
        });
        return new PairedPoints(
                layout, source(a, "the baseline"), layout.sides.get(0), source(b, "this run"), layout.sides.get(1));
    }

    static PairedPoints within(ReportLayout layout) {
        List<ReportPoint> all = layout.points;
        Map<String, List<ReportPoint>> series =
                all.stream().filter(ReportPoint::hasRuns).collect(Copies.groupedBy(point -> point.series));
        if (series.size() != 2 && all.size() == 2) {
            all.forEach(point -> point.series = point.data.name());
            return new PairedPoints(layout, all.get(0).series, all.subList(0, 1), all.get(1).series, all.subList(1, 2));
        }
        if (series.size() != 2) {
            String found = "are " + series.size() + " series "
                    + Text.oneLine(series.keySet().toString(), 300);
            throw new IllegalArgumentException(
                    "There " + (all.size() == 1 ? "is one point" : found)
                            + ", and a comparison needs two. Name a second file, or group by a key that has two values (--group-by)");
        }
        List<String> names = List.copyOf(series.keySet());
        List<List<ReportPoint>> pointsBySeries = List.copyOf(series.values());
        PairedPoints sides =
                new PairedPoints(layout, names.get(0), pointsBySeries.get(0), names.get(1), pointsBySeries.get(1));
        all.stream()
                .filter(point -> !point.hasRuns())
                .forEach(point -> sides.unmatched.add(point.data.name() + " has no runs"));
        return sides;
    }

    private static String source(List<Found> side, String otherwise) {
        String name = Text.oneLine(
                side.stream().map(found -> found.input().toString()).distinct().collect(Collectors.joining(", ")), 200);
        return name.isEmpty() ? otherwise : name;
    }

    private void match() {
        boolean byName = Stream.concat(a.stream(), b.stream()).allMatch(point -> point.found.sweep() != null)
                && !Collections.disjoint(values(a, point -> point.data.name()), values(b, point -> point.data.name()));
        if (!byName && a.size() == 1 && b.size() == 1) {
            pairs.add(new Pair(a.get(0).load.isEmpty() ? "the run" : a.get(0).load, a.get(0).data, b.get(0).data));
            return;
        }
        // A trait with no value in common, such as the framework, is what the sides differ in.
        List<String> shared = a.stream()
                .flatMap(point -> point.traits.keySet().stream())
                .distinct()
                .filter(trait -> !Collections.disjoint(
                        values(a, point -> point.traits.get(trait)), values(b, point -> point.traits.get(trait))))
                .toList();
        // Where runs do not record their load, only the same file name says that two are of the same point.
        Function<ReportPoint, Object> key = point -> byName || point.hasUnknownLoad()
                ? point.data.name()
                : Arrays.asList(
                        point.lengths,
                        point.load,
                        shared.stream().map(point.traits::get).toList());
        Map<Object, List<ReportPoint>> firsts = a.stream().collect(Copies.groupedBy(key));
        Map<Object, List<ReportPoint>> seconds = b.stream().collect(Copies.groupedBy(key));
        List<String> distinguishing = distinguishingTraits(shared);
        for (Object each : Copies.joined(firsts, seconds).keySet()) {
            List<ReportPoint> first = firsts.getOrDefault(each, List.of());
            List<ReportPoint> second = seconds.getOrDefault(each, List.of());
            ReportPoint sample = (first.isEmpty() ? second : first).get(0);
            String name = ReportPoint.joined(
                    Text.join(", ", distinguishing, trait -> trait + "=" + sample.traits.getOrDefault(trait, "unset")),
                    sample.panel,
                    sample.load);
            if (byName || sample.hasUnknownLoad() || !sample.hasRuns() || name.isEmpty()) {
                name = sample.data.name();
            }
            if (first.size() == 1 && second.size() == 1) {
                pairs.add(new Pair(name, first.get(0).data, second.get(0).data));
            } else if (first.isEmpty()) {
                unmatched.add(name + " has no baseline in A");
                newPoints.put(name + " has no baseline in A", second.get(0).data);
            } else if (second.isEmpty()) {
                unmatched.add(name + " did not run in B");
            } else {
                unmatched.add(
                        name
                                + " matches several runs, which differ in their labels or workloads; compare them one file at a time");
            }
        }
    }

    /** Returns the traits that differ between points of the same panel and load. */
    private List<String> distinguishingTraits(List<String> traits) {
        Collection<List<ReportPoint>> alike = Stream.concat(a.stream(), b.stream())
                .filter(ReportPoint::hasRuns)
                .collect(Collectors.groupingBy(point -> List.of(point.panel, point.load)))
                .values();
        return traits.stream()
                .filter(trait -> alike.stream()
                        .anyMatch(group -> group.stream()
                                        .map(point -> point.value(trait))
                                        .distinct()
                                        .count()
                                > 1))
                .toList();
    }

    private static Set<String> values(List<ReportPoint> side, Function<ReportPoint, @Nullable String> value) {
        return side.stream().map(value).filter(Objects::nonNull).collect(Collectors.toSet());
    }
}
