package dev.streamgauge.internal.sweep;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.ResultsData;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Ranking;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.scenario.BenchmarkClass.Declared;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.LaunchException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One call of a runner: measures the grid of its points and, for a gate, more forks of the points that are still undecided. */
public final class ScenarioSweep {
    private final RunnerSpec spec;
    private final List<Declared> declared;
    private @Nullable String missingRequirement;

    /** What was measured, and what its objectives and any gate made of it. */
    public record Judged(Results results, Verdicts verdicts) {}

    public ScenarioSweep(RunnerSpec spec) {
        this.spec = spec;
        this.declared = ScenarioPoints.declaredBy(spec);
    }

    public Results run() {
        return run(0, point -> false);
    }

    /** A point that {@code isUndecided} gets more forks, up to {@code maxForks}. */
    public Results run(int maxForks, Predicate<Point> isUndecided) {
        return run(spec.folder(), maxForks, isUndecided);
    }

    private Results run(SweepFolder folder, int maxForks, Predicate<Point> isUndecided) {
        List<SweepPoint> points = points();
        List<ProfilerSpec> profilers = spec.simulate() ? List.of() : spec.profilers();
        ProgressLines progress = new ProgressLines(spec.metrics().get(0), spec.output());
        try (Experiment experiment = new Experiment(folder, progress)) {
            Profiles.check(points, profilers);
            experiment.measureGrid(points);
            List<SweepPoint> open =
                    SweepPoint.byServer(points).stream().flatMap(List::stream).toList();
            for (int round = 2; round <= maxForks; round++) {
                measureMore(experiment, open, round, isUndecided, progress);
            }
            experiment.profile(profilers);
        } catch (IOException e) {
            throw Experiment.unusableFolder(e);
        }
        for (SweepPoint point : points) {
            if (missingRequirement == null
                    && point.thrown instanceof LaunchException failed
                    && failed.isMissingRequirement()) {
                missingRequirement = Text.reason(failed);
            }
        }
        Results results =
                new ResultsData(points.stream().map(SweepPoint::result).toList(), spec.metrics());
        if (spec.printsTable()) {
            print(results);
        }
        return results;
    }

    /** Brings each undecided point up to so many forks. A server that cannot be started afresh gets as many iterations instead. */
    private static void measureMore(
            Experiment experiment,
            List<SweepPoint> points,
            int forks,
            Predicate<Point> isUndecided,
            ProgressLines progress) {
        for (SweepPoint point : points) {
            Counts counts = point.declaredCounts();
            if (point.unfinished == null
                    && counts.forks() < forks
                    && !Thread.currentThread().isInterrupted()
                    && isUndecided.test(point.result())) {
                progress.undecided(point);
                if (point.subject.isAlreadyRunning()) {
                    experiment.measure(point, 1, point.counts.iterations() + counts.iterations());
                } else {
                    experiment.measure(point, point.counts.forks() + 1, counts.iterations());
                }
            }
        }
    }

    private void print(Results results) {
        spec.output().accept("");
        Metric goal = spec.metrics().equals(ResultsData.DEFAULT_METRICS)
                ? null
                : spec.metrics().get(0);
        Ranking.answersOf(results.points(), goal).forEach(spec.output());
        results.toString().lines().forEach(spec.output());
        Verdicts verdicts = Judge.byStoredObjectives(results.points());
        if (!verdicts.objectives().isEmpty()) {
            verdicts.toString().lines().forEach(spec.output());
        }
    }

    /** Runs, and holds each point to the objectives that its scenario gave it. */
    public Judged runJudged() {
        Results results = run();
        return new Judged(results, Judge.byStoredObjectives(results.points()));
    }

    public Judged runGated(GateSpec gate, Baseline baseline) {
        Path out = spec.folder().path();
        Optional<Results> before = baseline.load(out, names(), spec::wants);
        // A baseline's own noise limits every later verdict, so it is recorded with all the forks that the gate may
        // use.
        Results results = run(
                spec.folder().reusingAtMost(SweepFolder.Reuse.VERIFIED),
                gate.maxForks(),
                point -> before.isEmpty() || gate.isUndecided(before.get(), point));
        Verdicts gated = before.isPresent()
                ? gate.check(before.get(), results)
                : baseline.record(results, gate.allowedLosses().keySet(), spec::wants);
        gated = gated.plus(baseline.advice(gated, out));
        gated.toString().lines().forEach(spec.output());
        Verdicts verdicts = Judge.byStoredObjectives(results.points()).plus(gated.lines());
        try {
            if (out != null) {
                verdicts.saveIn(out);
            }
        } catch (IOException e) {
            spec.output().accept("# WARNING: cannot save the verdict: " + Text.reason(e));
        }
        return new Judged(results, verdicts);
    }

    /** After a run: the engine or the GPUs that this machine was found to lack. */
    public Optional<String> missingRequirement() {
        return Optional.ofNullable(missingRequirement);
    }

    public List<String> names() {
        return declared.stream().map(point -> point.scenario().toString()).toList();
    }

    public String dryRun() {
        return DryRunText.of(points());
    }

    private List<SweepPoint> points() {
        return new ScenarioPoints(spec, false).pointsOf(declared);
    }
}
