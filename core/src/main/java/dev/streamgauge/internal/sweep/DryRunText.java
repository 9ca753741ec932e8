package dev.streamgauge.internal.sweep;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import java.util.ArrayList;
import java.util.List;

/** Describes what a sweep would start and send. No secret is in the text. */
final class DryRunText {
    private DryRunText() {}

    static String of(List<SweepPoint> points) {
        List<String> lines = new ArrayList<>();
        int starts = 0;
        for (List<SweepPoint> sharing : SweepPoint.byServer(points)) {
            ScenarioSpec first = ((MeasuredScenario) sharing.get(0).subject).scenario();
            if (first.existing() != null) {
                lines.add("# The server at " + first.existing() + ", which is already running");
            } else {
                starts += sharing.stream()
                        .mapToInt(point -> point.declaredCounts().forks())
                        .max()
                        .orElseThrow();
                lines.add(Launchers.planOf(first.launcher())
                        .map(plan -> "# Server\n" + plan.toShellScript().stripTrailing())
                        .orElse("# Server: " + first.launcher().getClass().getName()));
            }
            for (SweepPoint point : sharing) {
                Counts counts = point.declaredCounts();
                lines.add("#   "
                        + Text.oneLine(
                                point + ": " + PlanText.workload(((MeasuredScenario) point.subject).plan()), 1000)
                        + " (" + Text.count(counts.forks(), "fork") + " of "
                        + Text.count(counts.iterations(), "iteration") + ")");
            }
            lines.add("");
        }
        points.stream()
                .filter(SweepPoint::isSkipped)
                .forEach(point -> lines.add("# " + Text.oneLine(point + " is " + point.unfinished, 1000)));
        lines.add("# " + Text.count(points.size(), "point") + ", " + Text.count(starts, "server start") + ".\n");
        return String.join("\n", lines);
    }
}
