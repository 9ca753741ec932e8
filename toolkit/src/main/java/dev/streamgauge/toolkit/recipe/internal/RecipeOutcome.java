package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Line;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.recipe.Recipe;
import dev.streamgauge.toolkit.report.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Holds the results of a {@link RecipeRun} and the verdicts of the recipe's SLOs and gates. */
public final class RecipeOutcome implements Recipe.Outcome {

    private final RecipePlan plan;
    private final Results results;
    private final List<Line> lines = new ArrayList<>();

    /** What a search or a tuner found; empty for a plain sweep. */
    private List<String> answer = List.of();

    private Map<Metric, Double> limits;
    private String script = "";

    /**
     * Creates the outcome of a search or a tuning. Most of their points are expected to miss the objectives, so only
     * the final answer is judged.
     */
    RecipeOutcome(RecipePlan plan, Results results, Verdicts found, String script) {
        this.plan = plan;
        this.results = results;
        this.lines.addAll(found.lines());
        this.answer = found.answer();
        this.limits = found.objectives();
        this.script = script;
    }

    RecipeOutcome(RecipePlan plan, Results results, Optional<List<Gate.Outcome>> gates) {
        this.plan = plan;
        this.results = results;
        Map<String, Objectives> byName = new HashMap<>();
        plan.points.forEach(point -> byName.put(point.name, plan.objectivesOf(point)));
        Verdicts judged = Judge.ofEvery(results.points(), point -> byName.getOrDefault(point.name(), Objectives.NONE));
        this.lines.addAll(judged.lines());
        this.limits = judged.objectives();
        for (Gate.Outcome gate : gates.orElse(List.of())) {
            lines.addAll(((Verdicts) gate).lines());
        }
        plan.draft.gates.keySet().stream()
                .filter(metric -> pointsWith(metric, plan, results).points().isEmpty())
                .forEach(metric -> lines.add(Line.note(metric + " was not judged, because no accuracy check ran.")));
        if (gates.filter(List::isEmpty).isPresent()) {
            fail("no gate could be applied");
        }
        if (plan.options.baseline() == null && !plan.draft.gates.isEmpty()) {
            lines.add(Line.note("The recipe's gates were not applied; --baseline DIR applies them."));
        }
    }

    void add(List<Line> more) {
        lines.addAll(more);
    }

    void fail(String why) {
        lines.add(Line.failure("", why));
    }

    /**
     * Fails the outcome if a run could not be saved. A runner only warns about that, because its caller still has the
     * results, but the user of a command has only the folder.
     */
    void requireSavedIn(Path folder) {
        SweepIndex.unsavedIn(folder, results).ifPresent(this::fail);
    }

    /**
     * Returns the points that should have this metric. For an accuracy, those are the points with an accuracy check.
     */
    static Results pointsWith(Metric metric, RecipePlan plan, Results results) {
        boolean isAccuracy = Metrics.isAccuracy(metric);
        Set<String> checked = plan.points.stream()
                .filter(point -> point.draft.accuracy != null && !plan.options.simulate())
                .map(point -> point.name)
                .collect(Collectors.toSet());
        return Results.of(results.points().stream()
                .filter(point -> !isAccuracy || checked.contains(point.name()))
                .toList());
    }

    public Verdicts verdicts() {
        return new Verdicts(lines, answer, limits);
    }

    /** Returns the command of the best server that a tuner found, or an empty string for any other run. */
    public String script() {
        return script;
    }

    @Override
    public Results results() {
        return results;
    }

    @Override
    public Report report() {
        Map<String, List<String>> byReason = new LinkedHashMap<>();
        plan.skipped.forEach((name, why) ->
                byReason.computeIfAbsent(why, key -> new ArrayList<>()).add(name));
        List<Finding> skipped = new ArrayList<>();
        byReason.forEach((why, names) -> skipped.add(Finding.note(
                Finding.Kind.SETUP, "Skipped because " + why + ": " + Text.oneLine(String.join("; ", names), 400))));
        return Specs.wrap(Specs.of(Report.of(results)).withFindings(skipped).withVerdicts(verdicts()), Report.class);
    }

    /** Returns a comparison report if the recipe compares exactly two sides. */
    public Optional<Report> comparison() {
        List<String> keys = plan.draft.compared.stream()
                .filter(key -> results.points().stream()
                        .allMatch(point -> point.params().containsKey(key)))
                .toList();
        List<Point> measured = results.points().stream()
                .filter(point -> !point.forks().isEmpty())
                .toList();
        long sides = measured.stream()
                .map(point -> keys.stream().map(point.params()::get).toList())
                .distinct()
                .count();
        return sides == 2 && answer.isEmpty()
                ? Optional.of(
                        Report.of(results).groupBy(keys.toArray(String[]::new)).compared())
                : Optional.empty();
    }

    @Override
    public boolean passed() {
        return verdicts().passed();
    }

    @Override
    public String toString() {
        return String.join(
                "\n",
                Copies.joined(verdicts().lines().stream().map(Line::toString).toList(), answer));
    }
}
