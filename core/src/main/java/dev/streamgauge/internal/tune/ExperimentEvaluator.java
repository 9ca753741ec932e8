package dev.streamgauge.internal.tune;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Tuner;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.FailureCause;
import dev.streamgauge.internal.folder.TuningState;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.BenchmarkClass;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.sweep.Experiment;
import dev.streamgauge.internal.sweep.ProgressLines;
import dev.streamgauge.internal.sweep.ScenarioPoints;
import dev.streamgauge.internal.sweep.SweepPoint;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.LaunchPlan;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;

/**
 * Runs a tuning from start to end: it makes candidates of a runner's points, runs {@link Tuning} over them, and builds
 * the outcome with its verdict and launch script. It measures each candidate through an {@link Experiment}, and saves
 * the used budget and the failures so that the tuning can resume. It stops the tuning if no server can start.
 */
public final class ExperimentEvaluator implements Evaluator {
    /** If this many starts fail with the same message before anything has run, the cause is not in the candidates' parameters. */
    private static final int MAX_IDENTICAL_FAILURES = 3;

    private final RunnerSpec runner;
    private final TuningState state;
    private final Experiment experiment;
    private final List<SweepPoint> points;
    private final List<Candidate> candidates;
    private final List<String> failuresBeforeAnyRun = new ArrayList<>();
    /** For each candidate, how much longer its runs are after the first fork, so that one fork has the requests that a percentile needs. */
    private final List<Double> lengthFactors;

    private boolean hasRun;

    /**
     * The outcome of a tuning. {@code script} starts the best point's server, and is empty if there is no best point or if Streamgauge does
     * not start the server.
     */
    public record Tuned(
            Optional<Point> best, Optional<Comparison> gain, Results results, Verdicts verdicts, String script)
            implements Tuner.Outcome {
        @Override
        public String toString() {
            return String.join("\n", verdicts.answer()) + (script.isEmpty() ? "" : "\n\n" + script.stripTrailing());
        }
    }

    private ExperimentEvaluator(TunerSpec spec, List<SweepPoint> points, List<Double> lengthFactors) {
        this.lengthFactors = lengthFactors;
        this.runner = spec.runner();
        this.points = points;
        this.candidates = points.stream()
                .map(point -> new Candidate(
                        point.params(),
                        point.serverKey(),
                        point.launchPlan().map(plan -> plan.gpus().orElse(0)).orElse(0)))
                .toList();

        this.experiment = new Experiment(
                runner.folder(), new ProgressLines(runner.metrics().get(0), runner.output()) {
                    @Override
                    protected void serverStarting(int fork, int waitingPoints, boolean isAlreadyRunning) {
                        countStart(spec.starts());
                    }
                });
        this.state = Uncheck.get(() -> new TuningState(
                runner.folder().path(),
                experiment.reusesFolder(),
                warning -> runner.output().accept("# WARNING: " + warning)));
    }

    public static Tuned tune(TunerSpec spec) {
        spec.runner().requireNoProfiler();
        List<BenchmarkClass.Declared> declared = new ArrayList<>();
        for (BenchmarkClass.Declared each : ScenarioPoints.declaredBy(spec.runner())) {
            ScenarioSpec scenario = each.scenario()
                    .changing(test -> test.withSettings(
                            test.settings().mergedWith(spec.objectives().settings())));
            if (scenario.skipped() == null) {
                declared.add(new BenchmarkClass.Declared(scenario, each.counts()));
            }
        }
        if (declared.isEmpty()) {
            throw LaunchException.missing("Nothing ran, because every point was skipped");
        }
        Objectives objectives = Objectives.of(declared.get(0)
                .scenario()
                .plan()
                .client()
                .mergedWith(spec.runner().judging()));
        List<SweepPoint> points = new ScenarioPoints(spec.runner(), true).pointsOf(declared);
        List<Double> lengthFactors = new ArrayList<>();
        for (int i = 0; i < points.size(); i++) {
            lengthFactors.add(lengthFactorOf(
                    Specs.of(declared.get(i).scenario().workload()),
                    points.get(i).declaredCounts().iterations(),
                    objectives));
        }
        ExperimentEvaluator evaluator = new ExperimentEvaluator(spec, points, lengthFactors);
        try (Experiment experiment = evaluator.experiment) {
            Tuning.Result found = new Tuning(
                            spec.withObjectives(objectives),
                            evaluator,
                            points.get(0).declaredCounts().forks())
                    .run();
            Optional<LaunchPlan> command =
                    found.candidate().stream().mapToObj(points::get).findFirst().flatMap(SweepPoint::launchPlan);
            String text = found.best().map(Point::name).orElse("no setting that was tried") + " ran cleanly"
                    + (objectives.hasLimits() ? " with " + objectives : "");
            Verdicts.Line verdict = new Verdicts.Line(
                    found.status(),
                    found.best().map(Point::name).orElse(""),
                    "tune",
                    found.status() == Verdicts.Status.UNDECIDED ? found.answer().get(0) : text);
            Metric goal = requireNonNull(spec.goal());
            List<Verdicts.Winner> winners = found.best().stream()
                    .map(best -> new Verdicts.Winner(
                            best.name(),
                            Map.of(goal, best.estimate(goal).orElseThrow().mean())))
                    .toList();
            return new Tuned(
                    found.best(),
                    found.gain(),
                    experiment.results(),
                    new Verdicts(List.of(verdict), found.answer(), objectives.limits(), winners),
                    command.map(LaunchPlan::toShellScript).orElse(""));
        }
    }

    private static double lengthFactorOf(WorkloadSpec workload, int iterations, Objectives objectives) {
        if (objectives.allowsUndecided()
                || !workload.canBeLengthened()
                || workload.count().isEmpty()) {
            return 1;
        }
        return Math.max(
                1,
                SampleSizes.minimumFor(objectives.limits().keySet())
                        / (double) iterations
                        / workload.count().getAsInt());
    }

    @Override
    public boolean lengthensLaterForks(int candidate) {
        return lengthFactors.get(candidate) > 1;
    }

    private void countStart(int maxStarts) {
        state.countStart();
        runner.output().accept("# Start " + state.starts() + " of at most " + maxStarts);
        save();
    }

    private void save() {
        try {
            state.save();
        } catch (IOException e) {
            runner.output().accept("# WARNING: cannot save to the output folder: " + Text.reason(e));
        }
    }

    @Override
    public List<Candidate> candidates() {
        return candidates;
    }

    @Override
    public boolean isStored(int candidate, int forks) {
        SweepPoint point = points.get(candidate);
        return state.failureOf(keyOf(point, forks)) != null
                || experiment.holds(point, forks, point.declaredCounts().iterations());
    }

    @Override
    public Point measure(int candidate, int forks) {
        SweepPoint point = points.get(candidate);
        String storedFailure = state.failureOf(keyOf(point, forks));
        if (storedFailure != null) {
            point.markFailed(storedFailure);
        }
        point.lengthenRuns(forks > 1 ? lengthFactors.get(candidate) : 1);
        Point measured = experiment.measure(point, forks, point.declaredCounts().iterations());
        hasRun |= !measured.forks().isEmpty();
        boolean isEnvironmentProblem = false;
        if (point.thrown().orElse(null) instanceof LaunchException failed) {
            isEnvironmentProblem =
                    failed.isMissingRequirement() || FailureCause.isEnvironmentProblem(Text.reason(failed));
            stopIfNothingCanStart(failed, isEnvironmentProblem);
        }
        if (isEnvironmentProblem) {
            // A later attempt tries this candidate again, and this start does not use up its budget.
            state.uncountStart();
            experiment.leaveUnfinished();
        } else if (measured.failure().isPresent() && !Thread.currentThread().isInterrupted()) {
            state.failed(keyOf(point, forks), Text.oneLine(measured.failure().get(), 2000));
        }
        save();
        return measured;
    }

    private void stopIfNothingCanStart(LaunchException failed, boolean isEnvironmentProblem) {
        if (hasRun) {
            return;
        }
        // Times, ports and the names of logs differ from one start to the next.
        failuresBeforeAnyRun.add(Text.reason(failed).replaceAll("\\d+", ""));
        boolean failsIdentically = failuresBeforeAnyRun.size() >= MAX_IDENTICAL_FAILURES
                && Set.copyOf(failuresBeforeAnyRun).size() == 1
                && !Text.reason(failed).contains(FailureCause.INTRODUCTION)
                && !FailureCause.isOutOfMemory(Text.reason(failed));
        if (failsIdentically || (isEnvironmentProblem && failuresBeforeAnyRun.size() == 1)) {
            throw failed;
        }
    }

    private static String keyOf(SweepPoint point, int fork) {
        return point.id() + "/" + fork;
    }

    @Override
    public int starts() {
        return state.starts();
    }

    @Override
    public Duration spent() {
        return state.spent();
    }
}
