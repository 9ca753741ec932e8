package dev.streamgauge.internal.sweep;

import static dev.streamgauge.internal.plan.ClientSettings.*;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Evaluation;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.deploy.Deployment;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.folder.ProfileFolder;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.run.LoadSpec;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.scenario.SimulatedServer;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Measures a scenario for a point of a sweep, by sending its workload to the server of each fork. It also runs the
 * scenario's set-up, tear-down and evaluations, decides whether a stored run can be reused, and starts a server of its
 * own for a profiled run.
 *
 * @param plan the plan of each of its runs
 * @param repetition how many earlier points send the same workload to the same server, and so would send the same prompts
 * @param failuresAreResults whether a stored run that lost requests stands, as it does for a search or a tuner
 */
record MeasuredScenario(
        ScenarioSpec scenario,
        RunPlan plan,
        Counts counts,
        Object serverKey,
        int repetition,
        boolean failuresAreResults)
        implements Measurable {

    @Override
    public Optional<Launcher> launcher() {
        return Optional.of(scenario.launcher());
    }

    @Override
    public boolean isAlreadyRunning() {
        return scenario.existing() != null;
    }

    @Override
    public Map<String, String> environment() {
        return scenario.launcher().identify();
    }

    @Override
    public Optional<Summary> reuse(Slot slot, Summary stored) {
        boolean stands = stored instanceof RunResult run
                && run.isComplete()
                && (failuresAreResults || run.failed() == 0)
                && (!isEvaluatedAfter(slot)
                        || describeEvaluations().equals(run.metadata().get(Comparability.EVALUATED)));
        if (!stands) {
            return Optional.empty();
        }
        RunPlan before = RunPlan.of(stored);
        Objectives objectives = Objectives.of(plan.client());
        if (Objectives.of(before.client()).equals(objectives)) {
            return Optional.of(stored);
        }
        Settings client =
                before.client().without(SLO, MAX_FAILURE_RATE, ALLOW_UNDECIDED).plus(objectives.settings());
        return Optional.of(Summaries.withPlan(stored, before.withClient(client)));
    }

    @Override
    public Settings judging() {
        return plan.client();
    }

    private boolean isEvaluatedAfter(Slot slot) {
        // The simulator has no answers to check.
        return !scenario.evaluations().isEmpty()
                && !(scenario.launcher() instanceof SimulatedServer)
                && slot.equals(new Slot(1, counts.iterations()));
    }

    private String describeEvaluations() {
        return Text.join("; ", scenario.evaluations(), Evaluation::description);
    }

    @Override
    public Trial trial(int fork, @Nullable RunningServer started) {
        RunningServer server = requireNonNull(started);
        return new Trial() {
            @Override
            public void setUp() {
                scenario.beforeTrial().run();
                scenario.setUp().forEach(step -> step.accept(server));
            }

            @Override
            public int warmups() {
                return counts.warmups();
            }

            @Override
            public Optional<Summary> warmUp(int number) {
                return Optional.of(
                        Specs.wrap(loadTest(server, fork, number).with(IS_WARMUP_ITERATION, true), LoadTest.class)
                                .run());
            }

            @Override
            public Summary measure(int iteration, double lengthFactor, Optional<Path> journal) {
                LoadSpec load = loadTest(server, fork, iteration);
                LoadTest test = Specs.wrap(load.withWorkload(load.workload().lengthened(lengthFactor)), LoadTest.class);
                return journal.map(test::journal).orElse(test).run();
            }

            @Override
            public Optional<String> whyUnusable(Summary run) {
                boolean died = run.has(Finding.Kind.SERVER_DIED);
                boolean usable = run.isComplete() && ((RunResult) run).successful() > 0 && !died;
                return usable ? Optional.empty() : Optional.of(Summaries.causeOf(run));
            }

            @Override
            public Optional<Summary> evaluate(int iteration, Summary run, Consumer<Summary> told) {
                return isEvaluatedAfter(new Slot(fork, iteration))
                        ? Optional.of(evaluated(run, server, told))
                        : Optional.empty();
            }

            @Override
            public void tearDown() {
                scenario.tearDown().forEach(step -> step.accept(server));
            }
        };
    }

    /** A position that the scenario sets itself is added to this run's, so that no two of its runs send the same prompts. */
    private LoadSpec loadTest(RunningServer server, int fork, int iteration) {
        LoadSpec test = scenario.configure(server.loadTest(scenario.workload()).iteration(0));
        test = test.with(FORK, test.get(FORK) + fork)
                .with(ITERATION, test.get(ITERATION) + iteration)
                .with(REPETITION, test.get(REPETITION) + repetition)
                .withFact("benchmark", scenario.toString());
        if (scenario.launcher() instanceof SimulatedServer simulated
                && simulated.gpus().isPresent()) {
            test = test.withFact(
                    Deployment.GPUS_KEY, Integer.toString(simulated.gpus().getAsInt()));
        }
        if (test.workload().anyDataset(DatasetSpec::ignoresSeed)
                && (counts.warmups() > 0 || iteration > 1 || repetition > 0)) {
            test = test.withFindings(
                    List.of(
                            Finding.warning(
                                    Finding.Kind.REPEATED_PROMPTS,
                                    "This dataset gives the same prompts each time, so the server has seen them. Turn its prefix cache off, or use a sampled dataset.")));
        }
        return test;
    }

    private Summary evaluated(Summary run, RunningServer server, Consumer<Summary> told) {
        Summary result = run;
        for (Evaluation evaluation : scenario.evaluations()) {
            Summary found;
            try {
                found = requireNonNull(evaluation.run(server), "the evaluation returned null");
            } catch (Throwable e) {
                Finding failure = Finding.warning(Finding.Kind.EVALUATION_FAILED, Secrets.redactText(Text.reason(e)));
                found = Summary.of(Scores.of(Map.of()), Map.of(), List.of(failure));
            }
            told.accept(found);
            result = Summaries.plus(result, Map.of(), Summaries.figures(found.scores()), found.findings());
        }
        // Without this mark the run is measured again when the sweep resumes, and so gets its checks then.
        return result.has(Finding.Kind.EVALUATION_FAILED)
                ? result
                : Summaries.plus(result, Map.of(Comparability.EVALUATED, describeEvaluations()), Map.of(), List.of());
    }

    @Override
    public void requireProfilable(ProfilerSpec profiler) {
        profiled(profiler, Path.of("profiles").toAbsolutePath()).requireWrapper();
    }

    private LaunchSpec profiled(ProfilerSpec profiler, Path folder) {
        return profiler.enable(scenario.launcher(), folder);
    }

    @Override
    public List<Finding> profile(ProfilerSpec profiler, Path folder) {
        Workload workload = Specs.wrap(profiler.workloadFor(Specs.of(scenario.workload())), Workload.class);
        RunResult run;
        try (RunningServer server = Launchers.of(profiled(profiler, folder)).start()) {
            Trial trial = trial(0, server);
            try {
                trial.setUp();
                server.run(workload);
                LoadTest test = Specs.wrap(scenario.configure(server.loadTest(workload)), LoadTest.class);
                run = profiler.window().map(test::observe).orElse(test).run();
            } finally {
                trial.tearDown();
            }
        }
        List<Finding> findings = new ArrayList<>(
                run.findings().stream().filter(ProfileFolder::isFailure).toList());
        if (!run.isComplete() || run.failed() > 0) {
            findings.add(Profiles.failed(Summaries.causeOf(run)));
        }
        findings.add(Finding.note(
                Finding.Kind.PROFILED,
                Text.count(run.successful(), "request") + " with " + Text.count(run.outputTokens(), "output token")
                        + (profiler.window().isPresent()
                                ? " were profiled, after a warm-up."
                                : " were profiled, together with the server's start and a warm-up of the same size.")));
        return findings;
    }
}
