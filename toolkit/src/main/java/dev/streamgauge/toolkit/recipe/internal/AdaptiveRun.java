package dev.streamgauge.toolkit.recipe.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.search.LoadSearch;
import dev.streamgauge.internal.search.SearchSpec;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.tune.ExperimentEvaluator;
import dev.streamgauge.internal.tune.TunerSpec;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.toolkit.format.internal.RecipeDraft;
import dev.streamgauge.toolkit.vllm.internal.SearchedLoad;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Runs a load search or a tuning for {@link RecipeRun}. Both choose each point from the earlier results. After a
 * tuning, it saves the best point as the recipe {@code best.yaml} in the output folder.
 */
record AdaptiveRun(RecipePlan plan, RunnerSpec runner) {
    private static final String BEST_RECIPE_FILE = "best.yaml";

    RecipeOutcome run() {
        return plan.draft.tune != null ? runTuner(plan.draft.tune) : runSearch(requireNonNull(plan.draft.search));
    }

    private RecipeOutcome runSearch(SearchedLoad load) {
        List<LoadSearch.Job> jobs = new ArrayList<>();
        for (int i = 0; i < plan.points.size(); i++) {
            PlannedPoint point = plan.points.get(i);
            WorkloadSpec whole = Specs.of(requireNonNull(point.draft.workload));
            SearchSpec search = load.search(plan.statedCounts().iterations())
                    .withCanBeLengthened(plan.options.maxRequests() == null)
                    .withWorkloads(at ->
                            Specs.of(point.capped(Specs.wrap(load.kind().probeAt(whole, at), Workload.class))));
            if (point.skipped == null) {
                jobs.add(new LoadSearch.Job(
                        runner.scenarios().get(i), search, load.kind().toString()));
            }
        }
        if (jobs.isEmpty()) {
            throw LaunchException.missing("Nothing ran, because every point was skipped");
        }
        LoadSearch.Found found = LoadSearch.run(runner, jobs);
        return new RecipeOutcome(plan, found.results(), found.verdicts(), "");
    }

    private RecipeOutcome runTuner(RecipeDraft.Tune tune) {
        ExperimentEvaluator.Tuned found = ExperimentEvaluator.tune(
                new TunerSpec(runner, tune.goal(), Objectives.NONE, tune.starts(), tune.time()));
        RecipeOutcome outcome = new RecipeOutcome(plan, found.results(), found.verdicts(), found.script());
        if (plan.options.out() != null && !Thread.currentThread().isInterrupted()) {
            Path file = plan.options.out().resolve(BEST_RECIPE_FILE);
            List<PlannedPoint> best = plan.points.stream()
                    .filter(point -> found.best().map(Point::name).equals(Optional.of(point.name)))
                    .toList();
            try {
                Files.deleteIfExists(file);
                if (!best.isEmpty()) {
                    String origin = "# The tuner chose " + Text.oneLine(best.get(0).name, 1000)
                            + (plan.options.simulate() ? ", on the simulator" : "");
                    AtomicFile.writeText(file, origin + ".\n" + plan.yamlOf(best));
                    runner.output().accept("# Saved " + file);
                }
            } catch (IOException e) {
                outcome.fail("cannot write " + file + ": " + Text.reason(e));
            }
        }
        return outcome;
    }
}
