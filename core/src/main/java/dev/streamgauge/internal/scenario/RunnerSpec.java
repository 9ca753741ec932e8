package dev.streamgauge.internal.scenario;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.compare.ResultsData;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Holds the settings of the public {@code Runner}, from which a sweep, a search or a tuning is run. It also decides
 * which points the runner's name filters keep.
 *
 * @param instances objects with benchmark methods that the user has made
 * @param counts the counts that the user stated
 * @param defaultCounts the counts that a point starts with where none is stated
 * @param judging the objectives and the budget that are added to each scenario's own
 * @param params values that replace those of {@code @Param} fields
 * @param printsTable false for a caller that prints a report of its own
 */
@RecordBuilder
@RecordBuilder.Options(useUnmodifiableCollections = true)
public record RunnerSpec(
        List<Class<?>> classes,
        List<Object> instances,
        List<ScenarioSpec> scenarios,
        Counts counts,
        Counts defaultCounts,
        Settings judging,
        List<Pattern> only,
        List<Pattern> excludes,
        Map<String, List<String>> params,
        List<Metric> metrics,
        SweepFolder folder,
        List<ProfilerSpec> profilers,
        boolean simulate,
        boolean printsTable,
        Consumer<String> output)
        implements RunnerSpecBuilder.With {

    public static RunnerSpec of(List<Class<?>> classes, List<ScenarioSpec> scenarios) {
        return RunnerSpecBuilder.builder()
                .classes(classes)
                .scenarios(scenarios)
                .counts(Counts.UNSET)
                .defaultCounts(Counts.DEFAULT)
                .judging(Settings.NONE)
                .metrics(ResultsData.DEFAULT_METRICS)
                .folder(new SweepFolder(null))
                .printsTable(true)
                .output(line -> System.out.println(line))
                .build();
    }

    /** Whether the filters keep the point of this name. */
    public boolean wants(String name) {
        Predicate<Pattern> finds = pattern -> pattern.matcher(name).find();
        return (only.isEmpty() || only.stream().anyMatch(finds))
                && excludes.stream().noneMatch(finds);
    }

    /** Whether the filters keep this point of a baseline, and its parameters have values that this runner gives them. */
    public boolean wants(Point point) {
        return wants(point.name())
                && params.entrySet().stream()
                        .allMatch(param -> !point.params().containsKey(param.getKey())
                                || param.getValue().contains(point.params().get(param.getKey())));
    }

    public void requireNoProfiler() {
        if (!profilers.isEmpty()) {
            throw new IllegalArgumentException(
                    "A search or a tuner takes no profiler; profile the point that it finds");
        }
    }
}
