package dev.streamgauge.internal.judge;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.RunResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides what more measuring a sweep's point needs, by judging it against its own objectives and any gate. It also
 * decides whether a single undecided load gets another run, and how long that is.
 *
 * @param gate null if there is none
 * @param baseline null if there is no gate, or if the sweep is to become its baseline
 */
public record Criteria(@Nullable GateSpec gate, @Nullable Results baseline) {
    public static final Criteria OBJECTIVES = new Criteria(null, null);

    public Settings settingsOfPoints() {
        return gate == null ? Settings.NONE : gate.settingsOfPoints();
    }

    /**
     * Returns how many times as long as its first run the next run of a single load is, if its objectives are undecided and its budget
     * allows one. Each run doubles the last, since a queue that is near its limit takes long to show its worst.
     */
    public static OptionalDouble nextLengthFactor(Point load) {
        if (OBJECTIVES.remedyFor(load, List.of(load)) == Decision.Remedy.NONE) {
            return OptionalDouble.empty();
        }
        Budget budget = Budget.of(PointData.planOf(load).client());
        List<RunResult> runs = load.runs();
        double first = (double) Summaries.requestsOf(runs.get(0));
        double next = Math.min(
                2.0 * Summaries.requestsOf(runs.get(runs.size() - 1)),
                Math.floor(budget.requestsLeft(List.of(load), load)));
        return runs.size() < budget.forks() && next >= first ? OptionalDouble.of(next / first) : OptionalDouble.empty();
    }

    /** Returns what more measuring of the point could decide. {@code all} are the points of the sweep. */
    public Decision.Remedy remedyFor(Point point, List<Point> all) {
        Objectives objectives = gate == null ? Objectives.NONE.addedToThoseOf(point) : gate.objectivesOf(point);
        List<Decision> decisions = new ArrayList<>(new Judge(objectives, all).decisionsOn(point));
        if (gate != null && baseline != null) {
            baseline.find(point.name())
                    .ifPresent(before -> decisions.addAll(
                            gate.decide(before, point, all.size()).values()));
        }
        if (decisions.stream().anyMatch(decision -> decision.status() == Verdicts.Status.FAIL)) {
            return Decision.Remedy.NONE;
        }
        Decision.Remedy asBaseline =
                gate != null && baseline == null ? gate.remedyAsBaseline(point) : Decision.Remedy.NONE;
        return decisions.stream()
                .map(Decision::remedy)
                .reduce(asBaseline, BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
}
