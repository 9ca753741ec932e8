package dev.streamgauge.internal.search;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.folder.Verdicts;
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
import java.util.OptionalDouble;

/** Runs searches as loops over one {@link Experiment}, which starts their servers, keeps their runs and resumes them. */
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
        try (Experiment experiment =
                new Experiment(runner.folder().reusingAtMost(SweepFolder.Reuse.VERIFIED), progress)) {
            experiment.warmEachServerOnce();
            LoadSearch search = new LoadSearch(runner, experiment);
            List<Bracket> brackets = new ArrayList<>();
            List<String> answer = new ArrayList<>();
            List<Verdicts.Line> lines = new ArrayList<>();
            for (int i = 0; i < jobs.size(); i++) {
                Job job = jobs.get(i);
                Bracket bracket = search.search(job, objectives.get(i));
                brackets.add(bracket);
                answer.add((jobs.size() > 1 ? job.scenario + ": " : "")
                        + bracket.answer(job.parameter)
                        + (bracket.isSimulated() ? " (simulated)." : "."));
                lines.add(bracket.verdict(job.scenario.toString()));
            }
            return new Found(
                    brackets,
                    experiment.results(),
                    new Verdicts(lines, answer, objectives.get(0).limits()));
        }
    }

    private static Objectives objectivesOf(Job job) {
        Objectives objectives = Objectives.of(job.at(job.search.lowest()).plan().client());
        if (!objectives.hasLimits()) {
            throw new IllegalStateException("The search has no SLO to meet; add one with slo(metric, worst)");
        }
        return objectives;
    }

    private Bracket search(Job job, Objectives objectives) {
        SearchSpec spec = job.search.withObjectives(objectives);
        Map<Double, SweepPoint> pointByLoad = new HashMap<>();
        List<Bracket.MeasuredProbe> probes = new ArrayList<>();
        Bracket soFar = new Bracket(spec, probes, false);
        for (OptionalDouble next = soFar.nextLoad(); next.isPresent(); next = soFar.nextLoad()) {
            double load = next.getAsDouble();
            int runs = 1 + (int) soFar.runsAt(load);
            SweepPoint point = pointByLoad.computeIfAbsent(load, key -> points.pointOf(job.at(load)));
            Point measured = experiment.measure(point, 1, runs);
            point.thrown().ifPresent(error -> rethrowMistake(error, probes.isEmpty()));
            if (Thread.currentThread().isInterrupted() || measured.runs().isEmpty()) {
                return soFar;
            }
            // A load that killed its server, or had to be stopped, has failed and is not repeated.
            RunResult run = measured.runs().get(Math.min(runs, measured.runs().size()) - 1);
            if (job.scenario.existing() != null && lostItsServer(run)) {
                return soFar;
            }
            probes.add(Bracket.MeasuredProbe.of(spec, load, run));
            runner.output().accept("# " + job.parameter + " " + probes.get(probes.size() - 1));
        }
        return new Bracket(spec, List.copyOf(probes), true);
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
