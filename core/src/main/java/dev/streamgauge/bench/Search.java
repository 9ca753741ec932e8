package dev.streamgauge.bench;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_REQUESTS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_TIME;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.search.LoadKind;
import dev.streamgauge.internal.search.LoadSearch;
import dev.streamgauge.internal.search.SearchSpec;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;

/**
 * Finds the highest concurrency, rate or trace speed that meets some SLOs, by doubling and then halving. It assumes that more load
 * is never easier. A probe does not pass if a request failed, unless an SLO allows that, or if
 * it did not reach its rate or its concurrency. Immutable.
 *
 * <pre>{@code
 * Search.rate(1, 50).slo(Latency.TTFT.percentile(99), 500).run(Scenario.of(vllm, workload), Path.of("search"));
 * }</pre>
 */
public final class Search extends SpecHolder<SearchSpec> {
    private Search(SearchSpec spec) {
        super(spec);
    }

    /** Searches the concurrency limit of a scenario's workload. The number of requests is raised to twice the limit if it is less. */
    public static Search concurrency(int lowest, int highest) {
        return new Search(SearchSpec.of(LoadKind.CONCURRENCY, lowest, highest));
    }

    /** The function gives the rest of the workload, such as enough requests; the cap is set for you. */
    public static Search concurrency(int lowest, int highest, IntFunction<Workload> workloadFor) {
        Checks.notNull("workloadFor", workloadFor);
        return concurrency(lowest, highest)
                .over(load -> LoadKind.CONCURRENCY.at(Specs.of(workloadFor.apply((int) load)), load));
    }

    /** Searches the rate of a scenario's workload, in requests a second. Give the workload a duration long enough for a queue to build. */
    public static Search rate(double lowest, double highest) {
        return new Search(SearchSpec.of(LoadKind.RATE, lowest, highest));
    }

    /** Searches the Poisson rate of this workload. */
    public static Search rate(double lowest, double highest, Workload workload) {
        Checks.notNull("workload", workload);
        return rate(lowest, highest).over(load -> LoadKind.RATE.at(Specs.of(workload.rate(Rate.poisson(load))), load));
    }

    /** Searches the speed at which a scenario's trace is replayed. */
    public static Search traceSpeed(double lowest, double highest) {
        return new Search(SearchSpec.of(LoadKind.TRACE_SPEED, lowest, highest));
    }

    /** The function gives the workload for a speed. */
    public static Search traceSpeed(double lowest, double highest, DoubleFunction<Workload> workloadFor) {
        Checks.notNull("workloadFor", workloadFor);
        return new Search(
                traceSpeed(lowest, highest).spec().withTraceWorkloads(speed -> Specs.of(workloadFor.apply(speed))));
    }

    private Search over(DoubleFunction<WorkloadSpec> workloads) {
        return new Search(spec().withWorkloads(workloads));
    }

    /** The most runs with which a load that looks good is confirmed, each longer than the last. The default is 12. */
    public Search repeats(int runs) {
        return new Search(
                spec().withBudget(spec().budget().with(BUDGET_FORKS, Checks.between("repeats", runs, 1, 20))));
    }

    /** The most requests that the search sends in all. The default is 100,000. */
    public Search budgetRequests(int count) {
        return new Search(spec().withBudget(spec().budget().with(BUDGET_REQUESTS, count)));
    }

    /** The most time that the search spends in measured runs. The default is 2 hours. */
    public Search budgetTime(Duration limit) {
        return new Search(spec().withBudget(spec().budget().with(BUDGET_TIME, limit)));
    }

    /** Accepts a load that looks good without confirming it. That is quick, and often gives too high an answer. */
    public Search allowUndecided() {
        return new Search(spec().withObjectives(
                        Objectives.of(spec().objectives().settings().with(ALLOW_UNDECIDED, true))));
    }

    /** The worst that a metric may be, in its unit: {@code slo(Latency.TTFT.percentile(99), 500)}. Equality passes. */
    public Search slo(Metric metric, double worst) {
        Checks.notNull("metric", metric);
        return new Search(spec().withObjectives(spec().objectives().and(metric, worst)));
    }

    /** Stops when the lowest failing load is within this share of the highest passing one. The default is 0.05. */
    public Search precision(double share) {
        return new Search(spec().withPrecision(Checks.positive("precision", share)));
    }

    /**
     * Searches a scenario, with its settings, set-up and objectives. Each server is warmed up with one unreported run. If
     * a load kills a server that the scenario starts, another is started. If any other server is lost, the outcome has the
     * probes so far.
     *
     * @throws IllegalArgumentException if this load cannot be varied, as for a mix, or for the rate of a ramp
     */
    public Outcome run(Scenario scenario) {
        return run(Specs.of(scenario), RunnerSpec.of(List.of(), List.of()).withOutput(line -> {}));
    }

    /** The same, but it prints its progress and keeps its runs in the folder, where a later search resumes. */
    public Outcome run(Scenario scenario, Path out) {
        return run(Specs.of(scenario), RunnerSpec.of(List.of(), List.of()).withFolder(new SweepFolder(out)));
    }

    /** Runs a search that has its own workload on this server, and leaves the server running. */
    public Outcome run(RunningServer server) {
        return run(Specs.wrap(ScenarioSpec.on(server, ownWorkload()).withName("search"), Scenario.class));
    }

    /** Runs a search that has its own workload on servers that this launcher starts. */
    public Outcome run(Launcher launcher, Path out) {
        return run(Scenario.of(launcher, ownWorkload()).named("search"), out);
    }

    private Outcome run(ScenarioSpec scenario, RunnerSpec runner) {
        return LoadSearch.run(runner, List.of(new LoadSearch.Job(scenario, spec(), "load")))
                .brackets()
                .get(0);
    }

    private Workload ownWorkload() {
        DoubleFunction<WorkloadSpec> workloads = spec().workloads();
        if (workloads == null) {
            throw new IllegalStateException("The search has no workload; run it on a Scenario, which has one");
        }
        return Specs.wrap(workloads.apply(spec().lowest()), Workload.class);
    }

    /** One run of a search. Streamgauge implements this. */
    public interface Probe {
        /** The concurrency or the rate. */
        double load();

        /** The run at this load. */
        RunResult result();

        /** Whether that run met the search's SLOs. */
        boolean passed();
    }

    /** What a search found. Streamgauge implements this. */
    public interface Outcome {
        /** The probes, in the order in which they ran. */
        List<Probe> probes();

        /** False if the server was lost or the thread interrupted, so that a higher load may also pass. */
        boolean isComplete();

        /** The highest load above the best that passed only in some runs, if any. The answer is then the range up to that load. */
        OptionalDouble upTo();

        /** How many requests a run needs, if a run at the best load had too few to be sure of a percentile. */
        OptionalLong requestsNeeded();

        /** The passing probe with the highest load; empty if even the lowest failed. */
        default Optional<Probe> best() {
            return probes().stream().filter(Probe::passed).max(Comparator.comparingDouble(Probe::load));
        }
    }
}
