package dev.streamgauge.toolkit.report;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.internal.SampledMetric;
import dev.streamgauge.toolkit.imported.internal.ResultFiles.Found;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.internal.MetricNames;
import dev.streamgauge.toolkit.internal.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sorts a report's points into panels, which hold what can share a chart, and into series. */
final class Catalog {
    /** Means of lengths that were drawn from the same range differ by less. */
    private static final double SAME_LENGTH = 0.1;

    private static final Comparator<Entry> BY_LOAD =
            Comparator.comparingDouble(Entry::rate).thenComparingDouble(Entry::cap);

    final List<Entry> entries;
    private final List<Entry> measured;
    private final boolean severalLengths;
    private final boolean panelsByModel;

    Catalog(List<Found> found, Report.Options options) {
        entries = found.stream().map(each -> new Entry(each, options.gpus())).toList();
        measured = entries.stream().filter(Entry::hasRuns).toList();
        assignLengths();
        severalLengths = distinct(entry -> entry.lengths) > 1;
        // Engines in a race often know one model by different names.
        panelsByModel = distinct(trait("model")) > 1
                && distinct(trait("engine")) == 1
                && distinct(trait("framework")) == 1
                && distinct(trait("model")) < measured.size()
                && !options.groupBy().contains("model")
                && measured.stream().noneMatch(entry -> entry.point.params().containsKey("server"));
        options.groupBy().forEach(this::requireKnown);
        List<String> keys = options.groupBy().isEmpty() ? chooseKeys() : options.groupBy();
        entries.forEach(entry -> entry.series = entry.hasRuns() ? seriesName(entry, keys) : entry.point.name());
    }

    /** Our own runs say what they sent. Other tools give only totals, so then all are known by their mean lengths. */
    private void assignLengths() {
        boolean described = measured.stream().noneMatch(entry -> entry.metadata.containsKey("source.format"));
        Map<List<Double>, String> names = new LinkedHashMap<>();
        for (Entry entry : measured) {
            double requests = entry.mean(Metric.SUCCESSFUL_REQUESTS);
            List<Double> means =
                    List.of(entry.mean(Metric.INPUT_TOKENS) / requests, entry.mean(Metric.OUTPUT_TOKENS) / requests);
            if (described || !means.stream().allMatch(Double::isFinite)) {
                entry.lengths = entry.metadata
                                .getOrDefault("workload.dataset", entry.metadata.getOrDefault("source.lengths", ""))
                                .replaceFirst("^random, ", "")
                        + (entry.metadata.containsKey("workload.datasetFile")
                                ? ", "
                                        + entry.metadata
                                                .get("workload.datasetFile")
                                                .replaceFirst(".*/", "")
                                : "");
            } else {
                List<Double> like = names.keySet().stream()
                        .filter(other -> IntStream.of(0, 1)
                                .allMatch(i -> Math.abs(other.get(i) - means.get(i))
                                        <= SAME_LENGTH * Math.max(other.get(i), means.get(i))))
                        .findFirst()
                        .orElse(means);
                entry.lengths = names.computeIfAbsent(
                        like,
                        first -> "about " + Math.round(first.get(0)) + " in, " + Math.round(first.get(1)) + " out");
            }
        }
    }

    /** Whatever varies other than with the load, leaving out what names single runs unless they would otherwise collide. */
    private List<String> chooseKeys() {
        List<String> candidates = Stream.concat(
                        measured.stream().flatMap(entry -> entry.traits.keySet().stream()), Stream.of("file", "run"))
                .distinct()
                .toList();
        List<String> keys = new ArrayList<>();
        Function<Entry, Object> series = entry -> List.of(panel(entry), values(entry, keys));
        Function<Entry, Object> place = entry -> List.of(series.apply(entry), entry.load());
        for (String key : candidates) {
            int split = distinct(entry -> List.of(series.apply(entry), value(entry, key)));
            boolean followsLoad = split == distinct(place)
                    && split == distinct(entry -> List.of(place.apply(entry), value(entry, key)));
            boolean namesRuns = split == measured.size() && (key.matches("file|run") || measured.size() > 2);
            if (split > distinct(series)
                    && !followsLoad
                    && !namesRuns
                    && (!key.equals("file") || distinct(place) < measured.size())) {
                keys.add(key);
            }
        }
        for (String key : candidates) {
            if (distinct(entry -> List.of(place.apply(entry), value(entry, key))) > distinct(place)) {
                keys.add(key);
            }
        }
        return keys;
    }

    private void requireKnown(String key) {
        if (measured.stream().allMatch(entry -> value(entry, key).isEmpty())) {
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

    private String seriesName(Entry entry, List<String> keys) {
        List<String> shown = !keys.isEmpty()
                ? keys
                : Stream.of("label", "framework", "benchmark", "model", "run")
                        .filter(key -> !value(entry, key).isEmpty()
                                && measured.stream()
                                        .allMatch(other -> !panel(other).equals(panel(entry))
                                                || value(other, key).equals(value(entry, key))))
                        .limit(1)
                        .toList();
        return shown.isEmpty()
                ? "all runs"
                : shown.stream()
                        .map(key -> value(entry, key).matches("(?i)[\\d.]*|true|false|on|off|none")
                                ? key + "=" + (value(entry, key).isEmpty() ? "unset" : value(entry, key))
                                : value(entry, key))
                        .collect(Collectors.joining(", "));
    }

    private static List<String> values(Entry entry, List<String> keys) {
        return keys.stream().map(key -> value(entry, key)).toList();
    }

    private static String value(Entry entry, String key) {
        return entry.traits.getOrDefault(
                key,
                switch (key) {
                    case "file" -> entry.found.file().toString();
                    case "run" -> entry.point.name();
                    default -> entry.metadata.getOrDefault(key, "");
                });
    }

    private static Function<Entry, Object> trait(String key) {
        return entry -> value(entry, key);
    }

    private int distinct(Function<Entry, Object> key) {
        return (int) measured.stream().map(key).distinct().count();
    }

    /** Empty if there is only one. */
    String panel(Entry entry) {
        return joined(panelsByModel ? value(entry, "model") : "", severalLengths ? entry.lengths : "");
    }

    /** Series by panel, each from its lightest load to its heaviest. */
    Map<String, Map<String, List<Entry>>> panels() {
        Map<String, Map<String, List<Entry>>> panels = new LinkedHashMap<>();
        measured.forEach(entry -> panels.computeIfAbsent(panel(entry), name -> new LinkedHashMap<>())
                .computeIfAbsent(entry.series, name -> new ArrayList<>())
                .add(entry));
        panels.values().forEach(series -> series.values().forEach(points -> points.sort(BY_LOAD)));
        return panels;
    }

    String describe(Entry entry) {
        return joined(entry.series, panel(entry), entry.load());
    }

    static String joined(String... parts) {
        return Arrays.stream(parts)
                .flatMap(part -> Arrays.stream(part.split(", ", -1)))
                .filter(part -> !part.isEmpty())
                .distinct()
                .collect(Collectors.joining(", "));
    }

    /** Every metric that some run lists. */
    List<Metric> metrics() {
        return entries.stream()
                .flatMap(Entry::runs)
                .flatMap(run -> run.scores().metrics().stream())
                .distinct()
                .toList();
    }

    /** The usual ones that are present, and then those that only these runs have, such as accuracies. */
    List<Metric> metricsToShow(List<Metric> usual) {
        return Stream.concat(
                        usual.stream().filter(metric -> entries.stream().anyMatch(entry -> entry.has(metric))),
                        metrics().stream()
                                .filter(metric -> !MetricNames.isUsual(metric) && !SampledMetric.isCompanion(metric)))
                .toList();
    }

    /** One line for each thing found, with the points that it is true of. */
    List<Finding> findings(Function<Entry, String> naming) {
        Map<Finding, Set<String>> where = new LinkedHashMap<>();
        for (Entry entry : entries) {
            Set<Finding.Kind> told = new HashSet<>();
            Stream.concat(
                            entry
                                    .point
                                    .failure()
                                    .map(why -> Finding.warning(
                                            Finding.Kind.INCOMPLETE,
                                            Text.oneLine(why.lines().findFirst().orElse(""), 600)))
                                    .stream(),
                            // Later iterations say the same with other figures.
                            entry.runs().flatMap(run -> {
                                List<Finding> fresh = run.findings().stream()
                                        .filter(finding -> !told.contains(finding.kind()))
                                        .toList();
                                fresh.forEach(finding -> told.add(finding.kind()));
                                return fresh.stream();
                            }))
                    .forEach(finding -> where.computeIfAbsent(finding, key -> new LinkedHashSet<>())
                            .add(naming.apply(entry)));
        }
        return Findings.located(where, entries.size());
    }
}
