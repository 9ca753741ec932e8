package dev.streamgauge.bench;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.BenchmarkClass.Declared;
import dev.streamgauge.bench.internal.Baselines;
import dev.streamgauge.bench.internal.Harness;
import dev.streamgauge.bench.internal.SweepIndex;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.internal.LaunchSettings;
import dev.streamgauge.server.internal.Launchers;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs benchmarks, as JMH's does: every point, in several forks, with warm-up and measured iterations in each.
 * Immutable. Its settings win over annotations.
 *
 * <pre>{@code
 * Results results = Runner.of(GptOss.class).out(Path.of("results")).run();
 * }</pre>
 */
public final class Runner {
    static {
        Harness.ACCESS.set(new Harness() {
            @Override
            public Runner withIndex(Runner runner, Path index, Map<String, ?> fields) {
                return runner.with(copy -> {
                    copy.index = index;
                    copy.indexFields = fields;
                });
            }

            @Override
            public Runner withoutTable(Runner runner) {
                return runner.with(copy -> copy.printsTable = false);
            }

            @Override
            public Scenario rehearsed(Scenario scenario) {
                return scenario.rehearsed();
            }

            @Override
            public Results load(Path folder, List<SweepIndex.Entry> entries) throws IOException {
                return Results.of(RunStore.load(folder, entries));
            }
        });
    }

    private static final class Settings {
        List<Class<?>> classes = List.of();
        List<Scenario> scenarios = List.of();
        Counts counts = Counts.UNSET;
        List<Pattern> only = new ArrayList<>();
        List<Pattern> excludes = new ArrayList<>();
        Map<String, List<String>> params = new LinkedHashMap<>();
        List<Metric> metrics = ResultsData.USUAL_METRICS;

        @Nullable
        Path folder;

        boolean printsTable = true;
        boolean simulate;

        @Nullable
        Path index;

        Map<String, ?> indexFields = Map.of();
        List<Profiler> profilers = new ArrayList<>();

        Consumer<String> output = line -> System.out.println(line);

        Settings copy() {
            Settings copy = new Settings();
            copy.classes = classes;
            copy.scenarios = scenarios;
            copy.counts = counts;
            copy.only = new ArrayList<>(only);
            copy.excludes = new ArrayList<>(excludes);
            copy.params = new LinkedHashMap<>(params);
            copy.metrics = metrics;
            copy.folder = folder;
            copy.index = index;
            copy.indexFields = indexFields;
            copy.printsTable = printsTable;
            copy.simulate = simulate;
            copy.profilers = new ArrayList<>(profilers);
            copy.output = output;
            return copy;
        }
    }

    private final Settings settings;

    private Runner(Settings settings) {
        this.settings = settings;
    }

    /** Classes with {@link Benchmark} methods. */
    public static Runner of(Class<?>... benchmarks) {
        return new Runner(new Settings()).with(copy -> copy.classes = List.of(benchmarks));
    }

    /** The same with no annotations. Each scenario needs a name or parameters of its own. */
    public static Runner of(List<Scenario> scenarios) {
        return new Runner(new Settings()).with(copy -> copy.scenarios = List.copyOf(scenarios));
    }

    /** Fresh servers for each point; the default is 3. An error bar that you can trust needs at least 2. */
    public Runner forks(int count) {
        return with(copy -> copy.counts = new Counts(Checks.atLeast("forks", count, 1), -1, -1).or(copy.counts));
    }

    /** Unmeasured runs of each point's workload in each fork; the default is 1. */
    public Runner warmupIterations(int count) {
        return with(
                copy -> copy.counts = new Counts(-1, Checks.atLeast("warmupIterations", count, 0), -1).or(copy.counts));
    }

    /** Measured runs in each fork; the default is 3. */
    public Runner iterations(int count) {
        return with(copy -> copy.counts = new Counts(-1, -1, Checks.atLeast("iterations", count, 1)).or(copy.counts));
    }

    /** Keeps only points whose names hold a match of this or another such pattern. */
    public Runner only(String regex) {
        return with(copy -> copy.only.add(Pattern.compile(regex)));
    }

    /** Leaves out points whose names hold a match, even those that {@link #only} keeps. */
    public Runner exclude(String regex) {
        return with(copy -> copy.excludes.add(Pattern.compile(regex)));
    }

    /** Replaces the values of a {@link Param} field. */
    public Runner param(String name, String... values) {
        Checks.atLeast("the number of values for " + name, values.length, 1);
        return with(copy -> copy.params.put(name, List.of(values)));
    }

    /** What the table shows; the first is also in the progress lines. Results keep everything. */
    public Runner metrics(Metric... metrics) {
        Checks.atLeast("the number of metrics", metrics.length, 1);
        return with(copy -> copy.metrics = List.of(metrics));
    }

    /** Saves each iteration there as it ends, and servers' logs. A later run into the same folder reuses what succeeded. */
    public Runner out(Path folder) {
        return with(copy -> copy.folder = requireNonNull(folder, "folder"));
    }

    /** Gives each point one more fork, under this profiler. Its files go in the output folder, or else a temporary one. */
    public Runner profiler(Profiler profiler) {
        return with(copy -> copy.profilers.add(requireNonNull(profiler, "profiler")));
    }

    /**
     * Rehearses with no GPU, engine or model: a fast simulator stands in for each server. Profilers and evaluations are
     * left out.
     */
    public Runner simulate() {
        return with(copy -> copy.simulate = true);
    }

    /**
     * Takes the table and the progress lines, those of launchers with no listener included. The default is standard
     * output.
     */
    public Runner onProgress(Consumer<String> lines) {
        return with(copy -> copy.output = requireNonNull(lines, "lines"));
    }

    /**
     * Checks every point, then runs them. A server that fails costs only its own points. An interrupt ends the sweep
     * with what it has.
     *
     * @throws IllegalArgumentException if a benchmark is wrongly written, no point is left, or the folder is unusable
     * @throws WorkloadException if a dataset or tokenizer cannot be read
     * @throws IllegalStateException if the folder holds runs from another engine version, image or GPU
     */
    public Results run() {
        return run(declare());
    }

    /**
     * Runs, and judges the results against the folder of an earlier sweep. The baseline is read first, so that a wrong one
     * costs no server start.
     *
     * @throws IllegalArgumentException as {@link #run} does, or if the baseline is unreadable, lacks a point or is the output folder
     */
    public Gate.Outcome runGated(Gate gate, Path baselineFolder) {
        List<Declared> declared = declare();
        Results baseline = Baselines.load(
                baselineFolder,
                settings.folder,
                declared.stream().map(point -> point.scenario().toString()).toList(),
                this::isWanted);
        Gate.Outcome report = gate.check(baseline, run(declared));
        report.toString().lines().forEach(settings.output);
        return report;
    }

    private boolean isWanted(String name) {
        return (settings.only.isEmpty()
                        || settings.only.stream()
                                .anyMatch(pattern -> pattern.matcher(name).find()))
                && settings.excludes.stream()
                        .noneMatch(pattern -> pattern.matcher(name).find());
    }

    private Results run(List<Declared> declared) {
        WorkloadChecks.require(declared.stream()
                .map(Declared::scenario)
                .filter(scenario -> scenario.skipped == null)
                .toList());
        try (RunStore store = new RunStore(settings.folder, settings.index, settings.indexFields)) {
            List<PlannedPoint> points = PlannedPoint.plan(declared, settings.counts);
            ProfiledForks profiled =
                    new ProfiledForks(settings.simulate ? List.of() : settings.profilers, store, settings.output);
            profiled.check(points);
            new Sweep(points, store, settings.metrics.get(0), settings.output).run();
            profiled.run(points);
            Results results =
                    new ResultsData(points.stream().map(PlannedPoint::result).toList(), settings.metrics);
            if (settings.printsTable) {
                settings.output.accept("");
                results.toString().lines().forEach(settings.output);
            }
            return results;
        }
    }

    private List<Declared> declare() {
        List<BenchmarkClass> classes =
                settings.classes.stream().map(BenchmarkClass::new).toList();
        List<String> known =
                classes.stream().flatMap(BenchmarkClass::paramNames).toList();
        for (String name : settings.params.keySet()) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException("param is \"" + name + "\", but the @Param fields are " + known);
            }
        }
        List<String> all = new ArrayList<>();
        Predicate<String> wanted = name -> all.add(name) && isWanted(name);
        List<Declared> declared = new ArrayList<>();
        classes.forEach(type -> declared.addAll(type.scenarios(settings.params, wanted)));
        settings.scenarios.stream()
                .filter(scenario -> wanted.test(scenario.toString()))
                .forEach(scenario -> declared.add(new Declared(scenario, Counts.UNSET)));
        if (declared.isEmpty()) {
            throw new IllegalArgumentException("No point is left to run by only " + settings.only + " and exclude "
                    + settings.excludes + "; the points are " + Text.oneLine(all.toString(), 400));
        }
        return declared.stream()
                .map(point -> new Declared(adopted(point.scenario()), point.counts()))
                .toList();
    }

    /** Gives a launcher this runner's output and folder, where it has none of its own. */
    private Scenario adopted(Scenario scenario) {
        if (settings.simulate) {
            return scenario.rehearsed();
        }
        LaunchSettings launch =
                Launchers.get().settingsOf(scenario.target.launcher()).orElse(null);
        if (launch == null) {
            return scenario;
        }
        if (launch.progress.equals(LaunchSettings.LOGGED)) {
            launch.progress = line -> settings.output.accept("# " + line);
        }
        if (launch.logFolder == null && settings.folder != null) {
            launch.logFolder = settings.folder.resolve("logs");
        }
        return scenario.servedBy(Launchers.get().launcherFor(launch));
    }

    private Runner with(Consumer<Settings> change) {
        Settings copy = settings.copy();
        change.accept(copy);
        return new Runner(copy);
    }
}
