package dev.streamgauge.toolkit.recipe.internal;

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
import dev.streamgauge.internal.setting.Settings;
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

/**
 * Judges the results of a {@link RecipeRun} against the recipe's SLOs, adds the verdicts of its gates, search or
 * tuning, and says whether the run passed. It holds the results, and builds their report and the comparison of two
 * sides.
 */
public final class RecipeOutcome implements Recipe.Outcome {

    private final RecipePlan plan;
    private final Results results;
    private final List<Line> lines = new ArrayList<>();

    /** What a search or a tuner found; empty for a plain sweep. */
    private List<String> answer = List.of();

    private List<Verdicts.Winner> winners = List.of();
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
        this.winners = found.winners();
        this.limits = found.objectives();
        this.script = script;
    }

    RecipeOutcome(RecipePlan plan, Results results, Optional<Verdicts> gated) {
        this.plan = plan;
        this.results = results;
        Map<String, Objectives> byName = new HashMap<>();
        Settings ofGate =
                plan.options.baseline() == null ? Settings.NONE : plan.gate().settingsOfPoints();
        plan.points.forEach(point -> byName.put(
                point.name, Objectives.of(plan.objectivesOf(point).settings().mergedWith(ofGate))));
        Verdicts judged = Judge.ofEvery(results.points(), point -> byName.getOrDefault(point.name(), Objectives.NONE));
        this.lines.addAll(judged.lines());
        this.limits = judged.objectives();
        gated.ifPresent(gate -> lines.addAll(gate.lines()));
        for (Metric metric : plan.draft.gates.keySet()) {
            if (Metrics.isAccuracy(metric) && plan.namesWithAccuracy().isEmpty()) {
                lines.add(Line.note(metric + " was not judged, because no accuracy check ran."));
            }
        }
        if (plan.lacksBaseline()) {
            fail(
                    "the recipe's gates have no baseline; name one with --baseline FILE.json, and add --record to make it");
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

    public Verdicts verdicts() {
        return new Verdicts(lines, answer, limits, winners);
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
    public boolean isUndecided() {
        return verdicts().isUndecided();
    }

    @Override
    public String toString() {
        return String.join(
                "\n",
                Copies.joined(verdicts().lines().stream().map(Line::toString).toList(), answer));
    }
}
