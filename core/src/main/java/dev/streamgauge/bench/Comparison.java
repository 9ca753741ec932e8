package dev.streamgauge.bench;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Attribution;
import dev.streamgauge.internal.compare.Change;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.Mean;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.Subtraction;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** Compares point B with point A on one metric, by Welch's t-test on their forks. Changes are shares of A's mean. Immutable. */
public final class Comparison {
    private static final double DEFAULT_TOLERANCE = 0.01;

    private final Metric metric;
    private final Estimate a;
    private final Estimate b;
    private final Supplier<Subtraction> difference;
    private final Supplier<Optional<Attribution>> attribution;
    private final List<Finding> findings;
    private final double tolerance;

    Comparison(
            Metric metric,
            Estimate a,
            Estimate b,
            Supplier<Subtraction> difference,
            Supplier<Optional<Attribution>> attribution,
            List<Finding> findings,
            double tolerance) {
        this.attribution = attribution;
        this.difference = difference;
        this.metric = metric;
        this.a = a;
        this.b = b;
        this.findings = findings;
        this.tolerance = tolerance;
    }

    /**
     * Compares two points, with a tolerance of 1%.
     *
     * @throws IllegalArgumentException if a side lacks the metric, or the setting in which they differ was
     *     dropped for the engine's version
     */
    public static Comparison of(Point a, Point b, Metric metric) {
        requireMetric(a, metric);
        requireMetric(b, metric);
        List<Estimate> sides = PointData.comparableEstimates(a, b, metric);
        Estimate before = sides.get(0);
        Estimate after = sides.get(1);

        Comparability.requireDifferentLaunches(a, b);
        return new Comparison(
                metric,
                before,
                after,
                () -> Subtraction.between(a, b, metric),
                () -> Attribution.behind(a, b, metric, false),
                Comparability.findings(a, b, metric, 0),
                DEFAULT_TOLERANCE);
    }

    /** Compares two single runs, such as one load that was sent directly and then through your service. */
    public static Comparison of(Summary a, Summary b, Metric metric) {
        return of(Point.of(a), Point.of(b), metric);
    }

    private static void requireMetric(Point point, Metric metric) {
        String why =
                point.failure().map(", because it failed: "::concat).orElse("; compare a metric that both sides have");
        if (PointData.meanOfRuns(point, metric).isEmpty()) {
            throw new IllegalArgumentException(point.name() + " has no " + metric + why);
        }
    }

    /** The share within which the two count as the same, such as 0.02. */
    public Comparison tolerance(double share) {
        Checks.require(share >= 0 && share < 1, "tolerance", share, "a share from 0 up to 1, such as 0.02");
        return new Comparison(metric, a, b, difference, attribution, findings, share);
    }

    /** B's figure less A's, in the metric's unit, with its interval. */
    public Difference difference() {
        return new Difference(difference.get());
    }

    /**
     * Says where the time went, by the engine's own metrics. A figure of TTFT is explained by the parts of the mean TTFT, a figure of TPOT or ITL by
     * decode, and any other latency or a throughput by the parts of the mean end-to-end time. The part that explains most comes first. The
     * list is empty if no cause is found.
     */
    public List<Cause> causes() {
        return attribution.get().stream()
                .flatMap(found -> found.causes().stream())
                .map(Cause::new)
                .toList();
    }

    /** Positive if B's figure is larger, whether or not that is better. A change from zero is infinite and has no interval; use {@link #difference}. */
    public double change() {
        return b.mean() == a.mean() ? 0 : (b.mean() - a.mean()) / Math.abs(a.mean());
    }

    /** Half the width of the change's 95% interval; empty if a side is a single run. */
    public OptionalDouble error() {
        return hasInterval()
                ? OptionalDouble.of((ratio().upperBound() - ratio().lowerBound()) / 2)
                : OptionalDouble.empty();
    }

    /** The lower end of the change's 95% interval, which allows for the noise of both sides and is not symmetric; empty if a side is a single run. */
    public OptionalDouble lowerBound() {
        return hasInterval() ? OptionalDouble.of(ratio().lowerBound()) : OptionalDouble.empty();
    }

    /** The upper end of that interval; empty if a side is a single run. */
    public OptionalDouble upperBound() {
        return hasInterval() ? OptionalDouble.of(ratio().upperBound()) : OptionalDouble.empty();
    }

    /** The two-sided p-value; empty if a side is a single run. */
    public OptionalDouble pValue() {
        return hasInterval() ? OptionalDouble.of(ratio().pValue()) : OptionalDouble.empty();
    }

    /**
     * Returns {@code SAME} if the interval lies within the tolerance, {@code INCONCLUSIVE} if it includes zero, and otherwise {@code
     * BETTER} or {@code WORSE}.
     */
    public Verdict verdict() {
        if (a.mean() == 0) {
            return verdictFromZero();
        }
        double lower = lowerBound().orElse(Double.NEGATIVE_INFINITY);
        double upper = upperBound().orElse(Double.POSITIVE_INFINITY);
        if (lower >= -tolerance && upper <= tolerance) {
            return Verdict.SAME;
        }
        if (lower <= 0 && upper >= 0) {
            return Verdict.INCONCLUSIVE;
        }
        return ratio().loss(metric.isHigherBetter()) > 0 ? Verdict.WORSE : Verdict.BETTER;
    }

    private Verdict verdictFromZero() {
        if (a.count() < 2 || b.count() < 2) {
            return Verdict.INCONCLUSIVE;
        }
        double error = difference().error().orElse(Double.POSITIVE_INFINITY);
        if (b.mean() == 0 && error == 0) {
            return Verdict.SAME;
        }
        if (Math.abs(b.mean()) <= error) {
            return Verdict.INCONCLUSIVE;
        }
        return b.mean() > 0 == metric.isHigherBetter() ? Verdict.BETTER : Verdict.WORSE;
    }

    /** Estimates how many forks each side needs to decide an inconclusive comparison; empty if it is decided or no estimate is possible. */
    public OptionalInt forksNeeded() {
        if (!verdict().equals(Verdict.INCONCLUSIVE) || !hasInterval() || !isOverForks(a) || !isOverForks(b)) {
            return OptionalInt.empty();
        }
        double decisive = Math.max(Math.abs(change()), tolerance - Math.abs(change()));
        return Mean.forksToTellApart(Specs.of(a), Specs.of(b), decisive * Math.abs(a.mean()));
    }

    /**
     * Why the two may not be comparable. Different workloads, failed requests and one side being simulated are warnings,
     * which fail a gate; different hosts or model names are notes.
     */
    public List<Finding> findings() {
        return findings;
    }

    private Change ratio() {
        return Change.between(Specs.of(a), Specs.of(b));
    }

    private static boolean isOverForks(Estimate side) {
        return Specs.of(side).basis() == Mean.Basis.FORKS;
    }

    private boolean hasInterval() {
        return a.count() > 1 && b.count() > 1 && a.mean() != 0;
    }

    @Override
    public String toString() {
        OptionalInt forks = forksNeeded();
        String basis = "";
        if (a.count() < 2 || b.count() < 2) {
            basis = ": a single run has no error bar, so use 3 forks or more";
        } else if (a.isWithinOneServer() || b.isWithinOneServer()) {
            basis = " within one server; another may differ";
        } else if (forks.isPresent()) {
            basis = "; about " + forks.getAsInt() + " forks a side would decide";
        }
        String change = difference().toString();
        if (a.mean() != 0) {
            change = (hasInterval() ? ratio().toString() : Text.change(change()))
                    + (metric.unit().equals("ms") ? " or " + change : "");
        }
        String why = attribution
                .get()
                .filter(found -> !found.causes().isEmpty())
                .map(found -> "\n  " + found)
                .orElse("");
        return metric + ": " + a + " to " + b + ", " + change + ", " + verdict() + basis + why
                + Text.join("", findings, finding -> "\n  " + finding);
    }
}
