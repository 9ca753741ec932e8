package dev.streamgauge.internal.sweep;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.ResultsData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.judge.Criteria;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Ranking;
import dev.streamgauge.internal.monitor.ProfilerSpec;
import dev.streamgauge.internal.scenario.BenchmarkClass.Declared;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.LaunchException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one call of a runner. It has an {@link Experiment} measure and profile the points, prints their table,
 * and judges them by their objectives. With a gate it also checks them against the baseline or records a new one, and
 * saves the verdict. For a dry run it only describes the sweep.
 */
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

    /** Measures until each point's own objectives are decided. */
    public Results run() {
        return run(Criteria.OBJECTIVES);
    }

    public Results run(Criteria criteria) {
        List<SweepPoint> points = points(criteria);
        List<ProfilerSpec> profilers = spec.simulate() ? List.of() : spec.profilers();
        ProgressLines progress = new ProgressLines(spec.metrics().get(0), spec.output());
        try (Experiment experiment = new Experiment(spec.folder(), progress)) {
            Profiles.check(points, profilers);
            experiment.measureUntilDecided(points, criteria);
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
        Results results = run(new Criteria(gate, before.orElse(null)));
        Verdicts ofObjectives = Judge.byStoredObjectives(results.points());
        Verdicts gated;
        if (before.isPresent()) {
            gated = gate.check(before.get(), results);
        } else {
            gated = baseline.record(results, gate, gate.allowedLosses().keySet(), spec::wants);
        }
        gated = gated.plus(baseline.advice(results, gated, out));
        gated.toString().lines().forEach(spec.output());
        Verdicts verdicts = ofObjectives.plus(gated.lines());
        try {
            if (out != null) {
                verdicts.saveIn(out);
            }
        } catch (IOException e) {
            spec.output().accept("# WARNING: cannot save the verdict: " + Text.reason(e));
        }
        return new Judged(results, verdicts);
    }

    /** Returns the engine or the GPUs that the run found this machine to lack. */
    public Optional<String> missingRequirement() {
        return Optional.ofNullable(missingRequirement);
    }

    public List<String> names() {
        return declared.stream().map(point -> point.scenario().toString()).toList();
    }

    public String dryRun() {
        return DryRunText.of(points(Criteria.OBJECTIVES));
    }

    private List<SweepPoint> points(Criteria criteria) {
        RunnerSpec judged = spec.withJudging(criteria.settingsOfPoints().plus(spec.judging()));
        List<SweepPoint> points = new ScenarioPoints(judged, false).pointsOf(declared);
        for (SweepPoint point : points) {
            if (!point.isSkipped() && point.subject instanceof MeasuredScenario subject) {
                SampleSizes.requireEnough(
                        Specs.of(subject.scenario().workload()),
                        point.maxRuns(),
                        subject.plan().client());
            }
        }
        return points;
    }
}
