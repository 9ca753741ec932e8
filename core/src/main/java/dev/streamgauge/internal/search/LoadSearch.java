package dev.streamgauge.internal.search;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Budget;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.sweep.Experiment;
import dev.streamgauge.internal.sweep.ProgressLines;
import dev.streamgauge.internal.sweep.ScenarioPoints;
import dev.streamgauge.internal.sweep.SweepPoint;
import dev.streamgauge.load.EndpointException;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs searches as loops over one {@link Experiment}, which starts their servers, keeps their runs and resumes them. It
 * measures each load that a {@link Bracket} chooses, ends a search early if its server is lost, and collects the
 * answers and verdicts.
 */
public final class LoadSearch {
    private final RunnerSpec runner;
    private final Experiment experiment;
    private final ScenarioPoints points;

    /** One search of one scenario. Each load becomes a value of the parameter with this name. */
    public record Job(ScenarioSpec scenario, SearchSpec search, String parameter) {
        ScenarioSpec at(double load) {
            return search.scenarioAt(scenario, load)
                    .withParams(Copies.plus(scenario.params(), parameter, Text.plain(load)));
        }
    }

    /** There is a bracket for each job, in their order. */
    public record Found(List<Bracket> brackets, Results results, Verdicts verdicts) {}

    private LoadSearch(RunnerSpec runner, Experiment experiment) {
        this.runner = runner;
        this.experiment = experiment;
        this.points = new ScenarioPoints(runner, true);
    }

    /** The runner gives the folder, the output and the number of warm-ups. */
    public static Found run(RunnerSpec runner, List<Job> jobs) {
        runner.requireNoProfiler();
        List<Objectives> objectives =
                jobs.stream().map(LoadSearch::objectivesOf).toList();
        ProgressLines progress = new ProgressLines(runner.metrics().get(0), runner.output());
        try (Experiment experiment = new Experiment(runner.folder(), progress)) {
            experiment.warmEachServerOnce();
            LoadSearch search = new LoadSearch(runner, experiment);
            List<Bracket> brackets = new ArrayList<>();
            List<String> answer = new ArrayList<>();
            List<Verdicts.Line> lines = new ArrayList<>();
            List<Verdicts.Winner> winners = new ArrayList<>();
            for (int i = 0; i < jobs.size(); i++) {
                Job job = jobs.get(i);
                Bracket bracket = search.search(job, objectives.get(i));
                brackets.add(bracket);
                if (!bracket.isComplete()) {
                    experiment.leaveUnfinished();
                }
                SearchAnswer found = new SearchAnswer(bracket);
                answer.add((jobs.size() > 1 ? job.scenario + ": " : "")
                        + found.text(job.parameter)
                        + (bracket.isSimulated() ? " (simulated)." : "."));
                lines.add(found.verdict(job.scenario.toString()));
                bracket.winner().ifPresent(winners::add);
            }
            return new Found(
                    brackets,
                    experiment.results(),
                    new Verdicts(lines, answer, objectives.get(0).limits(), winners));
        }
    }

    private static Objectives objectivesOf(Job job) {
        if (job.scenario.skipped() != null) {
            throw new IllegalArgumentException(
                    job.scenario + " cannot be searched, because it is skipped: " + job.scenario.skipped());
        }
        Objectives objectives = Objectives.of(job.at(job.search.lowest()).plan().client());
        if (!objectives.hasLimits()) {
            throw new IllegalStateException("The search has no SLO to meet; add one with slo(metric, worst)");
        }
        return objectives;
    }

    private Bracket search(Job job, Objectives objectives) {
        ScenarioSpec lowest = job.at(job.search.lowest());
        Budget budget = Budget.of(lowest.plan().client().mergedWith(runner.judging()));
        runner.output()
                .accept(budget.announcement("the search", Text.count(budget.forks(), "run") + " to confirm a load"));
        boolean canBeLengthened =
                job.search.canBeLengthened() && Specs.of(lowest.workload()).canBeLengthened();
        Map<Double, SweepPoint> pointByLoad = new HashMap<>();
        Bracket soFar = Bracket.start(job.search.withObjectives(objectives), budget);
        for (Optional<Bracket.Step> next = soFar.next(); next.isPresent(); next = soFar.next()) {
            Bracket.Step step = next.get();
            SweepPoint point = pointByLoad.computeIfAbsent(step.load(), load -> points.pointOf(job.at(load)));
            point.lengthenRuns(canBeLengthened ? step.lengthFactor() : 1);
            Point measured = experiment.measure(point, 1, step.run());
            if (point.thrown().isPresent()) {
                rethrowMistake(point.thrown().get(), soFar.measured().isEmpty());
            }
            if (Thread.currentThread().isInterrupted() || measured.runs().size() < step.run()) {
                return soFar;
            }
            if (job.scenario.existing() != null && lostItsServer(measured.runs().get(step.run() - 1))) {
                return soFar;
            }
            soFar = soFar.with(step.load(), measured, canBeLengthened);
            runner.output()
                    .accept("# " + job.parameter + " "
                            + soFar.measured().get(soFar.measured().size() - 1));
        }
        return soFar.finished();
    }

    /** Losing the server only ends a search. Any other error is thrown, unless it would hide probes that are in the folder. */
    private void rethrowMistake(Throwable thrown, boolean isFirstProbe) {
        boolean isUnavailable = thrown instanceof EndpointException refused && refused.isUnavailable();
        boolean isMistake = isFirstProbe || (!isUnavailable && runner.folder().path() == null);
        if (isMistake && thrown instanceof RuntimeException error && !(error instanceof LaunchException)) {
            throw error;
        }
        if (isMistake && thrown instanceof Error error) {
            throw error;
        }
    }

    /** Such a run says nothing about its load, since a server that is not ours cannot be started again to find out. */
    private static boolean lostItsServer(RunResult run) {
        return run.has(Finding.Kind.SERVER_DIED)
                || (run.successful() == 0 && run.failures().containsKey(FailureKind.CONNECT));
    }
}
