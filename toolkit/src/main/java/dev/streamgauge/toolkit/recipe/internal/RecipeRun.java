package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.ReusedRuns;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.LaunchPreparer;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.deploy.ToolRun;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.judge.Criteria;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.sweep.Program;
import dev.streamgauge.internal.sweep.ProgramSweep;
import dev.streamgauge.internal.sweep.ScenarioSweep;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.toolkit.cluster.internal.ShardFiles;
import dev.streamgauge.toolkit.cluster.internal.ShardMerger;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.offline.internal.ThroughputLog;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Runs a {@link RecipePlan} or one shard of it, as a sweep, a set of jobs, a search or a tuning. It first checks the
 * machine: it skips points that lack GPUs, requires the accuracy tool, and refuses compared sides that would run the
 * same server. It then judges the results, or the merged results of all shards, against the SLOs, gates them against a
 * baseline, records a new baseline if asked, and saves the verdict and the reports.
 */
public final class RecipeRun {

    private final RecipePlan plan;
    private final RecipeOptions options;
    private final Consumer<String> output;

    public RecipeRun(RecipePlan plan, Consumer<String> output) {
        this.plan = plan;
        this.options = plan.options;
        this.output = output;
    }

    public RecipeOutcome run() {
        requirePoints();
        output.accept("# " + new DryRun(plan).totals());
        SweepFolder folder = new SweepFolder(options.out()).reusing(options.reuse());
        if (plan.isAdaptive()) {
            prepare(plan.points);
            return saveReports(new AdaptiveRun(plan, runner(plan.points, folder)).run(), Optional.empty());
        }
        return judgeAndSave(measure(plan.points, folder));
    }

    /** Runs one shard. Returns empty if the shard has no points, because there are more shards than groups. */
    public Optional<RecipeOutcome> run(Shard shard) throws IOException {
        requirePoints();
        if (options.out() == null) {
            throw new IllegalArgumentException("--shard needs a folder that all shards share; add --out DIR");
        }
        Map<PlannedPoint, Integer> shardOf = new HashMap<>();
        List<List<PlannedPoint>> groups = plan.groups();
        for (int group = 0; group < groups.size(); group++) {
            for (PlannedPoint point : groups.get(group)) {
                shardOf.put(point, group % shard.count());
            }
        }
        List<?> planned = plan.points.stream()
                .map(point -> Json.object()
                        .with("benchmark", point.draft.benchmark)
                        .with("params", point.draft.params)
                        .with("shard", shardOf.get(point)))
                .toList();
        Map<String, Object> fields = Map.of("shard", shard.toString(), "plan", plan.digest(), "planned", planned);
        Map<String, Object> finished = new HashMap<>(fields);
        finished.put(ShardMerger.FINISHED, true);
        Path index = ShardFiles.fileOf(options.out(), shard);
        List<PlannedPoint> points = plan.pointsOf(shard);
        output.accept("# Shard " + shard + ": " + new DryRun(plan, shard).totals());
        if (points.isEmpty()) {
            SweepIndex.write(index, List.of(), finished);
            return Optional.empty();
        }
        Measured measured = measure(points, new SweepFolder(options.out(), index, fields, options.reuse()));
        Stream<Finding> failed =
                measured.results().points().stream().flatMap(point -> Judge.failedChecksOf(point).stream());
        if (!Thread.currentThread().isInterrupted() && failed.findAny().isEmpty()) {
            SweepIndex.write(index, SweepIndex.entries(SweepIndex.open(index)), finished);
        }
        return Optional.of(outcomeOf(measured));
    }

    /**
     * Returns a function that judges the merged results of all shards. The baseline is loaded now, so that a problem
     * with it is found before any job is submitted.
     */
    public Function<Results, RecipeOutcome> judge() {
        requirePoints();
        Optional<Results> baseline = baseline(plan.points);
        Instant start = Instant.now();
        return results -> judgeAndSave(new Measured(
                Results.of(results.points().stream()
                        .map(point -> ReusedRuns.markOlder(point, start))
                        .toList()),
                baseline));
    }

    private record Measured(Results results, Optional<Results> baseline) {}

    private void requirePoints() {
        plan.requireAllowed();
        plan.notes().forEach(note -> output.accept("# " + note));
        if (plan.points.isEmpty()) {
            throw LaunchException.missing("Nothing ran, because every point was skipped");
        }
    }

    private void prepare(List<PlannedPoint> points) {
        if (!options.simulate()) {
            checkMachine(points);
        }
        points.stream()
                .flatMap(point -> point.findings.stream())
                .distinct()
                .forEach(finding -> output.accept("# " + Text.oneLine(finding.toString(), 1000)));
    }

    private Measured measure(List<PlannedPoint> points, SweepFolder folder) {
        Optional<Results> baseline = baseline(points);
        prepare(points);
        Criteria criteria =
                plan.baseline().isEmpty() ? Criteria.OBJECTIVES : new Criteria(plan.gate(), baseline.orElse(null));
        if (plan.isJobs()) {
            List<ProgramSweep.Job> jobs = points.stream().map(this::job).toList();
            boolean areRunsStated = !plan.statedCounts().equals(Counts.UNSET);
            return new Measured(
                    new ProgramSweep(jobs, plan.forks, List.of(), output).run(folder, criteria, areRunsStated),
                    baseline);
        }
        return new Measured(new ScenarioSweep(runner(points, folder)).run(criteria), baseline);
    }

    private RunnerSpec runner(List<PlannedPoint> points, SweepFolder folder) {
        List<ScenarioSpec> scenarios =
                points.stream().map(point -> plan.scenarioOf(point, output)).toList();
        return RunnerSpec.of(List.of(), scenarios)
                .withCounts(plan.statedCounts())
                .withDefaultCounts(new Counts(plan.forks, plan.draft.warmups, plan.iterations))
                .withProfilers(options.profilers().stream().map(Specs::of).toList())
                .withSimulate(options.simulate())
                .withFolder(folder)
                .withOutput(output)
                // The caller prints a report with the same metrics.
                .withPrintsTable(false);
    }

    private void checkMachine(List<PlannedPoint> points) {
        Map<Object, Optional<List<Gpu>>> seen = new HashMap<>();
        Function<LaunchSpec, Optional<List<Gpu>>> visible = launch -> seen.computeIfAbsent(
                List.of(String.valueOf(launch.platform()), launch.environment()),
                key -> new CommandPlanner(launch).visibleGpus());
        for (PlannedPoint point : points) {
            if (point.skipped == null) {
                point.launchOnThisMachine(output).map(visible).ifPresent(point::checkGpus);
            }
            if (point.skipped != null) {
                output.accept("# Skipped " + Text.oneLine(point.name + ": " + point.skipped, 1000) + ".");
            } else if (point.draft.accuracy != null) {
                Specs.of(point.draft.accuracy).requireInstalled();
            }
        }

        List<PlannedPoint> running =
                points.stream().filter(point -> point.skipped == null).toList();
        new ComparedServers(plan.draft.compared, running).requireDifferent(point -> {
            LaunchSpec launch = point.launch(output);
            CommandPlanner planner = new CommandPlanner(launch);
            Optional<String> version = planner.statedVersion().or(() -> versionOf(launch));
            return planner.commandOn(
                    version.orElse(null),
                    ServerGpus.modelsOf(visible.apply(launch).orElse(List.of())));
        });
    }

    /**
     * Asks the engine for its version. Returns empty if no setting depends on the version, or if the engine cannot be
     * started; its points report that failure later.
     */
    private static Optional<String> versionOf(LaunchSpec launch) {
        try {
            if (!launch.engine().traits().takesVersion()) {
                return Optional.empty();
            }
            return Optional.ofNullable(new LaunchPreparer(launch).identify().get("server.version"));
        } catch (LaunchException e) {
            return Optional.empty();
        }
    }

    private ProgramSweep.Job job(PlannedPoint point) {
        Program program = new JobProgram(point.launch(output), plan.commandFor(point), point.findings);
        return new ProgramSweep.Job(point.draft.benchmark, point.draft.params, program, point.skipped, true);
    }

    private record JobProgram(LaunchSpec launch, String command, List<Finding> findings) implements Program {
        @Override
        public LaunchSpec launch(Path scratch) {
            return launch;
        }

        @Override
        public Summary read(ToolRun.Finished finished, Path scratch) {
            Summary printed = ThroughputLog.read(finished, launch.flags());
            return Summaries.plus(printed, Map.of("command", command), Map.of(), findings);
        }
    }

    private Optional<Results> baseline(List<PlannedPoint> points) {
        Set<String> names =
                new LinkedHashSet<>(points.stream().map(point -> point.name).toList());
        // A point of the baseline that the recipe has lost, or now skips, must fail the gate.
        Predicate<String> judged =
                points.size() < plan.points.size() || options.filtersJobs() ? names::contains : plan.isSelected;
        List<String> allNames = plan.points.stream().map(point -> point.name).toList();
        return plan.baseline()
                .flatMap(baseline -> baseline.load(options.out(), allNames, point -> judged.test(point.name())));
    }

    private RecipeOutcome outcomeOf(Measured measured) {
        return new RecipeOutcome(
                plan,
                measured.results(),
                measured.baseline().map(baseline -> plan.gate().check(baseline, measured.results())));
    }

    private RecipeOutcome judgeAndSave(Measured measured) {
        RecipeOutcome outcome = outcomeOf(measured);
        plan.baseline().ifPresent(baseline -> {
            if (!baseline.records()) {
                outcome.add(baseline.advice(
                        measured.results(),
                        plan.gate().check(measured.baseline().orElseThrow(), measured.results()),
                        options.out()));
            } else if (outcome.passed() || outcome.isUndecided()) {
                outcome.add(baseline.record(
                                measured.results(),
                                plan.gate(),
                                plan.allowedLosses().keySet(),
                                point -> plan.isSelected.test(point.name()))
                        .lines());
            } else {
                outcome.fail("nothing was recorded in " + baseline.path() + ", because the run failed");
            }
        });
        return saveReports(outcome, measured.baseline());
    }

    private RecipeOutcome saveReports(RecipeOutcome outcome, Optional<Results> before) {
        if (options.out() != null) {
            Path folder = options.out();
            outcome.requireSavedIn(folder);
            Map<String, Report> pages = new LinkedHashMap<>(Map.of("report.html", outcome.report()));
            outcome.comparison().ifPresent(comparison -> pages.put("comparison.html", comparison));
            before.ifPresent(baseline -> pages.put(
                    "against-baseline.html",
                    Specs.wrap(
                            Specs.of(outcome.report().against(Report.of(baseline)))
                                    .withVerdicts(outcome.verdicts()),
                            Report.class)));
            try {
                if (!Thread.currentThread().isInterrupted()
                        && !outcome.verdicts().lines().isEmpty()) {
                    outcome.verdicts().saveIn(folder);
                }
            } catch (IOException e) {
                outcome.fail("cannot write the verdict in " + folder + ": " + Text.reason(e));
            }
            pages.forEach((name, page) -> {
                try {
                    page.save(folder.resolve(name));
                    output.accept("# Saved " + folder.resolve(name));
                } catch (IOException e) {
                    outcome.fail("cannot write " + folder.resolve(name) + ": " + Text.reason(e));
                }
            });
        }
        return outcome;
    }
}
