package dev.streamgauge.internal.judge;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.Mean;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.ReusedRuns;
import dev.streamgauge.internal.compare.Welch;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.folder.Verdicts.Line;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a {@code Gate} holds, and the one judge of comparisons with a baseline.
 *
 * @param maxForks 0 if the measured change decides; otherwise only one beyond the noise fails, and a point may get so many forks
 */
public record GateSpec(Map<Metric, Double> allowedLosses, int maxForks) {
    /** A loss of exactly the allowed share passes. */
    private static final double ROUNDING = 1e-12;

    public Verdicts check(Results baseline, Results current) {
        List<Line> lines = new ArrayList<>();
        for (Point point : current.points()) {
            lines.addAll(baseline.find(point.name())
                    .map(before -> judge(before, point))
                    .orElse(List.of(Line.failure(point.name(), point.name() + " has no baseline"))));
        }
        baseline.points().stream()
                .filter(before -> current.find(before.name()).isEmpty())
                .forEach(before -> lines.add(Line.failure(before.name(), before.name() + " did not run")));
        return new Verdicts(lines.isEmpty() ? List.of(Line.failure("", "nothing ran")) : lines);
    }

    public List<Line> judge(Point baseline, Point current) {
        List<Line> lines = new ArrayList<>();
        String name = PointData.labelOf(current);
        allowedLosses.forEach((metric, allowed) -> {
            try {
                Said said = isFromZero(baseline, current, metric)
                        ? fromZero(baseline, current, metric, allowed)
                        : byShare(baseline, current, metric, allowed);
                lines.add(Line.of(
                        said.passed,
                        current.name(),
                        metric.name(),
                        name + ", " + said.text + (said.passed ? "" : warningsOf(baseline))));
            } catch (IllegalArgumentException cannotCompare) {
                lines.add(Line.of(false, current.name(), metric.name(), Text.reason(cannotCompare)));
            }
        });
        if (ReusedRuns.isUnverified(current)) {
            lines.add(
                    Line.failure(
                            current.name(),
                            name
                                    + " was not measured now, and a change in its server or dataset would not show; use runGated, or afresh()"));
        }
        return lines;
    }

    /** Whether some metric's interval still reaches to both sides of its allowance, so that another fork could settle it. */
    public boolean isUndecided(Results baseline, Point current) {
        Point before = baseline.find(current.name()).orElse(null);
        return before != null
                && current.isClean()
                && allowedLosses.entrySet().stream().anyMatch(limit -> {
                    Optional<Estimate> a =
                            before.estimate(limit.getKey()).filter(figure -> figure.mean() != 0 && figure.count() > 1);
                    Optional<Estimate> b = current.estimate(limit.getKey());
                    return a.isPresent()
                            && b.isPresent()
                            && !Metrics.isAccuracy(limit.getKey())
                            && (b.get().count() < 2
                                    || margin(a.get(), b.get(), limit.getKey(), limit.getValue())
                                            < Welch.of(Specs.of(a.get()), Specs.of(b.get()))
                                                    .error());
                });
    }

    /** How far the measured figure is from the worst that is allowed, in the metric's unit. */
    private static double margin(Estimate a, Estimate b, Metric metric, double allowed) {
        return Math.abs(b.mean() - (a.mean() + (metric.isHigherBetter() ? -1 : 1) * allowed * Math.abs(a.mean())));
    }

    private record Said(boolean passed, String text) {}

    private Said byShare(Point baseline, Point current, Metric metric, double allowed) {
        Comparison comparison = Comparison.of(baseline, current, metric);
        Estimate a = baseline.estimate(metric).orElseThrow();
        Estimate b = current.estimate(metric).orElseThrow();
        double loss = metric.isHigherBetter() ? -comparison.change() : comparison.change();
        boolean isOver = loss > allowed + ROUNDING;
        boolean isExcused = isOver
                && maxForks > 0
                && comparison.error().isPresent()
                && loss <= comparison.error().getAsDouble();
        boolean isComparable = comparison.findings().stream().noneMatch(Finding::isWarning);
        String lead = !isComparable
                ? "cannot be compared with its baseline; "
                : isOver && !isExcused
                        ? metric + " is " + Text.decimals(100 * loss, 1) + "% worse than its baseline; "
                        : "";
        String change = Text.change(comparison.change())
                + (comparison.error().isEmpty()
                        ? ""
                        : " +/- " + Text.decimals(100 * comparison.error().getAsDouble(), 1) + "%");
        return new Said(
                isComparable && (!isOver || isExcused),
                lead + "allowed " + Text.decimals(100 * allowed, allowed > 0 && allowed < 0.01 ? 2 : 1) + "% worse, "
                        + metric + ": " + a + " to " + b
                        + ", " + change + ", " + comparison.verdict() + (isExcused ? ", and within the noise" : "")
                        + certainty(a, b, metric, allowed)
                        + Text.join("", comparison.findings(), finding -> "\n  " + finding));
    }

    private static String certainty(Estimate a, Estimate b, Metric metric, double allowed) {
        if (a.count() < 2 || b.count() < 2) {
            return ": a single run has no error bar";
        } else if (a.isWithinOneServer() || b.isWithinOneServer()) {
            return " within one server; another may differ";
        }
        Mean first = Specs.of(a);
        Mean second = Specs.of(b);
        double margin = margin(a, b, metric, allowed);
        return margin >= Welch.of(first, second).error() || first.basis() != Mean.Basis.FORKS
                ? ""
                : Welch.forksFor(first, second, margin).stream()
                        .mapToObj(forks ->
                                "; about " + forks + " forks a side would tell whether it is within the allowance")
                        .findFirst()
                        .orElse("; it is too near the allowance for more forks to tell");
    }

    private static String warningsOf(Point baseline) {
        Set<Finding.Kind> told = new HashSet<>();
        return PointData.runsOf(baseline)
                .flatMap(run -> run.findings().stream())
                .filter(finding -> finding.isWarning() && told.add(finding.kind()))
                .map(finding -> "\n  the baseline has the " + Text.oneLine(finding.toString(), 300))
                .collect(Collectors.joining());
    }

    private static boolean isFromZero(Point baseline, Point current, Metric metric) {
        return !metric.isHigherBetter()
                && baseline.estimate(metric)
                        .filter(before -> before.mean() == 0)
                        .isPresent()
                && current.estimate(metric).isPresent();
    }

    /** Zero has no share. A figure that is itself a share, such as the failure rate, may rise to the allowance, and no other may rise. */
    private static Said fromZero(Point baseline, Point current, Metric metric, double allowed) {
        Comparability.requireDifferentLaunches(baseline, current);
        List<Finding> findings = Comparability.findings(baseline, current, metric);
        Estimate now = current.estimate(metric).orElseThrow();
        double most = metric.unit().equals(Metric.FAILURE_RATE.unit()) ? allowed : 0;
        return new Said(
                now.mean() <= most + ROUNDING && findings.stream().noneMatch(Finding::isWarning),
                "allowed at most " + Text.plain(most) + ", " + metric + ": 0 to " + now
                        + Text.join("", findings, finding -> "\n  " + finding));
    }
}
