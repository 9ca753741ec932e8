package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.judge.Miss;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Table;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how each point of a report fared: whether it won, passed or failed, and why one that looks faster than the winner lost. It also charts the objectives. */
final class Outcomes {
    private static final int MAX_REASON_LENGTH = 200;

    /** The chart's script chooses a colour and a shape by these names. */
    private enum Status {
        BEST,
        PASSES,
        UNDECIDED,
        FAILS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private record Outcome(Status status, String text) {}

    private final ReportLayout layout;
    private final Objectives objectives;
    private final Verdicts verdicts;
    private final List<ReportPoint> winners;
    private final @Nullable Metric goal;
    private final Map<ReportPoint, Outcome> outcomes = new HashMap<>();

    /** The goal is null for a search, in which the highest load wins. */
    Outcomes(
            ReportLayout layout,
            Objectives objectives,
            Verdicts verdicts,
            List<ReportPoint> winners,
            @Nullable Metric goal) {
        this.verdicts = verdicts;
        this.layout = layout;
        this.objectives = objectives;
        this.winners = winners;
        this.goal = goal;
    }

    /** Whether there is anything to say of the points. */
    boolean exist() {
        return objectives.hasLimits() || !winners.isEmpty();
    }

    Table.Cell cellOf(ReportPoint point) {
        return new Table.Cell(outcomeOf(point).text, Double.NaN, outcomeOf(point).status == Status.BEST);
    }

    private Outcome outcomeOf(ReportPoint point) {
        return outcomes.computeIfAbsent(point, this::judgeWithGates);
    }

    /** A point that meets its objectives, and even the best point, may still have failed a gate. */
    private Outcome judgeWithGates(ReportPoint point) {
        Outcome outcome = judge(point);
        if (outcome.status != Status.BEST && outcome.status != Status.PASSES) {
            return outcome;
        }
        return verdicts.notPassed().stream()
                .filter(line -> line.point().equals(point.data.name()))
                .findFirst()
                .map(line -> line.status() == Verdicts.Status.FAIL ? Status.FAILS : Status.UNDECIDED)
                .map(status -> new Outcome(status, status + ": see the verdict"))
                .orElse(outcome);
    }

    private Outcome judge(ReportPoint point) {
        if (winners.contains(point)) {
            boolean isTied = goal != null && rivalsOf(point).count() > 1;
            return new Outcome(Status.BEST, isTied ? "may be best" : "best");
        }
        if (point.data.isSkipped()) {
            return new Outcome(Status.UNDECIDED, "skipped");
        }
        boolean looksFaster = rivalsOf(point)
                .findFirst()
                .filter(winner -> speedOf(point) > speedOf(winner))
                .isPresent();
        Judge judge = new Judge(
                objectives.addedToThoseOf(point.data),
                layout.points.stream().map(each -> each.data).toList());
        List<Miss> misses = judge.missesOf(point.data);
        if (misses.isEmpty()) {
            String passes = objectives.hasLimits() ? "passes" : "ran cleanly";
            return new Outcome(Status.PASSES, passes + (looksFaster ? ", but its lead was not confirmed" : ""));
        }
        Miss miss = misses.get(0);
        String reason = Text.oneLine(miss.summary(), MAX_REASON_LENGTH);
        if (miss.reason() == Miss.Reason.INCOMPLETE && point.hasRuns() && goal == null) {
            return new Outcome(Status.UNDECIDED, "unfinished: " + reason);
        }
        if (!miss.isUndecided()) {
            return new Outcome(Status.FAILS, "fails: " + reason);
        }
        return new Outcome(
                Status.UNDECIDED,
                looksFaster || winners.isEmpty() ? "undecided: " + reason : "undecided, since a better point passed");
    }

    /** Returns the winners that the point competed with. A search has one for each series. */
    private Stream<ReportPoint> rivalsOf(ReportPoint point) {
        return winners.stream()
                .filter(winner ->
                        winner.panel.equals(point.panel) && (goal != null || winner.series.equals(point.series)));
    }

    /** Returns a number that is larger for a point that would win if it passed. */
    double speedOf(ReportPoint point) {
        if (goal == null) {
            return loadOf(point);
        }
        return point.has(goal) ? point.mean(goal) * (goal.isHigherBetter() ? 1 : -1) : Double.NEGATIVE_INFINITY;
    }

    private static double loadOf(ReportPoint point) {
        return Stream.of(point.rate, point.maxConcurrency)
                .filter(Double::isFinite)
                .findFirst()
                .orElse(point.speed());
    }

    /** Draws each judged metric against the goal or the load, with its limit as a line. */
    List<Chart> charts() {
        List<Chart> charts = new ArrayList<>();
        layout.panels().forEach((panel, series) -> {
            List<ReportPoint> points = series.values().stream()
                    .flatMap(List::stream)
                    .filter(point -> goal == null || point.has(goal))
                    .toList();
            objectives.limits().forEach((metric, worst) -> charts.add(chart(panel, points, metric, worst)));
        });
        return charts.stream().filter(chart -> chart.size() > 0).toList();
    }

    private Chart chart(String panel, List<ReportPoint> points, Metric metric, double worst) {
        Map<Status, List<Mark>> marks = new EnumMap<>(Status.class);
        for (ReportPoint point :
                points.stream().filter(each -> each.has(metric)).toList()) {
            Outcome outcome = outcomeOf(point);
            boolean isNamed = outcome.status == Status.BEST;
            marks.computeIfAbsent(outcome.status, key -> new ArrayList<>())
                    .add(new Mark(
                            goal == null ? loadOf(point) : point.mean(goal),
                            point.mean(metric),
                            isNamed ? Text.oneLine(goal == null ? point.load : point.description(), 60) : "",
                            point.description()));
        }
        return new Chart(
                "Against the objective",
                ReportPoint.joined(MetricNames.title(metric), panel),
                Chart.Kind.OUTCOMES,
                goal == null ? titleOfLoad(points.get(0)) : MetricNames.titleWithUnit(goal),
                MetricNames.titleWithUnit(metric),
                Chart.seriesOf(marks, all -> all),
                List.of(),
                new Chart.Limit(worst, Objectives.describe(metric, worst)));
    }

    private static String titleOfLoad(ReportPoint point) {
        if (Double.isFinite(point.rate)) {
            return "Request rate (req/s)";
        }
        return Double.isFinite(point.maxConcurrency) ? "Concurrency (req)" : "Speed of the trace (times)";
    }
}
