package dev.streamgauge.bench;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_REQUESTS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_TIME;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.sweep.ScenarioSweep;
import dev.streamgauge.result.Metric;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Runs benchmarks, as JMH's does: every point, in several forks, with warm-up and measured iterations in each.
 * Immutable. Its settings win over annotations.
 *
 * <pre>{@code
 * Results results = Runner.of(GptOss.class).out(Path.of("results")).run();
 * }</pre>
 */
public final class Runner extends SpecHolder<RunnerSpec> {

    private Runner(RunnerSpec spec) {
        super(spec);
    }

    /** Makes a runner for classes with {@link Benchmark} methods. */
    public static Runner of(Class<?>... benchmarks) {
        Checks.notNull("benchmarks", benchmarks);
        return new Runner(RunnerSpec.of(List.of(benchmarks), List.of()));
    }

    /**
     * Makes a runner for the {@link Benchmark} methods of an object that you already have, such as a test into which a framework has
     * injected a port. All points share it, and its {@link Param} fields are set anew for each.
     */
    public static Runner on(Object benchmarks) {
        Checks.require(
                !(Checks.notNull("benchmarks", benchmarks) instanceof Class),
                "the benchmark object",
                benchmarks,
                "an instance, or Runner.of for a class");
        return new Runner(RunnerSpec.of(List.of(), List.of()).withInstances(List.of(benchmarks)));
    }

    /** Makes a runner for scenarios, without annotations. Each scenario needs a name or parameters of its own. */
    public static Runner of(List<Scenario> scenarios) {
        Checks.notNull("scenarios", scenarios);
        return new Runner(
                RunnerSpec.of(List.of(), scenarios.stream().map(Specs::of).toList()));
    }

    /** Fresh servers for each point; the default is 3. An error bar that you can trust needs at least 2. */
    public Runner forks(int count) {
        return new Runner(spec().withCounts(new Counts(Checks.atLeast("forks", count, 1), -1, -1).or(spec().counts())));
    }

    /** Unmeasured runs of each point's workload in each fork; the default is 1. */
    public Runner warmupIterations(int count) {
        return new Runner(spec().withCounts(
                        new Counts(-1, Checks.atLeast("warmupIterations", count, 0), -1).or(spec().counts())));
    }

    /** Measured runs in each fork; the default is 3. */
    public Runner iterations(int count) {
        return new Runner(
                spec().withCounts(new Counts(-1, -1, Checks.atLeast("iterations", count, 1)).or(spec().counts())));
    }

    /** Keeps only points whose names hold a match of this or another such pattern. */
    public Runner only(String regex) {
        Checks.notNull("regex", regex);
        return new Runner(spec().withOnly(Copies.plus(spec().only(), Pattern.compile(regex))));
    }

    /** Leaves out points whose names hold a match, even those that {@link #only} keeps. */
    public Runner exclude(String regex) {
        Checks.notNull("regex", regex);
        return new Runner(spec().withExcludes(Copies.plus(spec().excludes(), Pattern.compile(regex))));
    }

    /** Replaces the values of a {@link Param} field. A gate then leaves out the points of its baseline that have other values. */
    public Runner param(String name, String... values) {
        Checks.notNull("name", name);
        Checks.notNull("values", values);
        Checks.atLeast("the number of values for " + name, values.length, 1);
        return new Runner(spec().withParams(Copies.plus(spec().params(), name, List.of(values))));
    }

    /** Sets the metrics that the table shows. The first is also in the progress lines. The results keep all metrics. */
    public Runner metrics(Metric... metrics) {
        Checks.notNull("metrics", metrics);
        Checks.atLeast("the number of metrics", metrics.length, 1);
        return new Runner(spec().withMetrics(List.of(metrics)));
    }

    /** Saves each iteration in this folder as it ends, with the servers' logs. A later run into the same folder resumes this one if it did not finish, and otherwise measures again. */
    public Runner out(Path folder) {
        return new Runner(spec().withFolder(spec().folder().at(Checks.notNull("folder", folder))));
    }

    /** Reuses nothing in the output folder. A point's earlier runs are moved to a folder within its own. */
    public Runner afresh() {
        return new Runner(spec().withFolder(spec().folder().reusing(SweepFolder.Reuse.NONE)));
    }

    /** Reuses the runs of a sweep that finished in the output folder too. You vouch that the server has not changed since. */
    public Runner reuse() {
        return new Runner(spec().withFolder(spec().folder().reusing(SweepFolder.Reuse.ALL)));
    }

    /** The most forks that a point gets while an objective or a gate is undecided, even if it has a stated number. The default is 12. */
    public Runner budgetForks(int count) {
        return new Runner(spec().withJudging(spec().judging().with(BUDGET_FORKS, count)));
    }

    /** An undecided point gets no fork that would take it past so many requests in all. The default is 100,000. */
    public Runner budgetRequests(int count) {
        return new Runner(spec().withJudging(spec().judging().with(BUDGET_REQUESTS, count)));
    }

    /** An undecided point gets no fork that would take its measured runs past this time in all. The default is 2 hours. */
    public Runner budgetTime(Duration limit) {
        return new Runner(spec().withJudging(spec().judging().with(BUDGET_TIME, limit)));
    }

    /** Lets the objectives and gates of every point pass where the evidence does not decide them. */
    public Runner allowUndecided() {
        return new Runner(spec().withJudging(spec().judging().with(ALLOW_UNDECIDED, true)));
    }

    /** Gives each point one more fork, under this profiler. Its files go in the output folder, or else a temporary one. */
    public Runner profiler(Profiler profiler) {
        return new Runner(
                spec().withProfilers(Copies.plus(spec().profilers(), Specs.of(Checks.notNull("profiler", profiler)))));
    }

    /**
     * Runs with no GPU, engine or model: a fast simulator stands in for each server. Profilers and evaluations are
     * left out.
     */
    public Runner simulate() {
        return new Runner(spec().withSimulate(true));
    }

    /**
     * Sets the receiver of the table and the progress lines, including those of launchers that have no listener. The default is standard
     * output.
     */
    public Runner onProgress(Consumer<String> lines) {
        return new Runner(spec().withOutput(Checks.notNull("lines", lines)));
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
        return new ScenarioSweep(spec()).run();
    }

    /** Does what {@link #run} does on a thread of its own, and returns at once. Cancelling the future ends the sweep, whose folder keeps its runs. */
    public CompletableFuture<Results> runAsync() {
        return Threads.callAsync("streamgauge-sweep", this::run);
    }

    /** Runs, and judges the results against a baseline: a {@code .json} file, or the folder of an earlier sweep. That is read
     * first, so that a wrong one costs no server start. Where a change in the server or the dataset would not show, a finished
     * sweep in the output folder is measured again.
     *
     * <p>With the environment variable {@code STREAMGAUGE_RECORD=1} or the system property {@code streamgauge.record=true}, the
     * results are written to the file and not judged. That records a baseline, and accepts a change.
     *
     * @throws IllegalArgumentException as {@link #run} does, or if the baseline is missing or unreadable, lacks a point or is the
     *     output folder
     */
    public Gate.Outcome runGated(Gate gate, Path baseline) {
        return new ScenarioSweep(spec())
                .runGated(Specs.of(gate), Baseline.at(baseline))
                .verdicts();
    }

    /** Checks every point as {@link #run} does, and gives each server's command, its points and the number of starts. It starts nothing. */
    public String dryRun() {
        return new ScenarioSweep(spec()).dryRun();
    }
}
