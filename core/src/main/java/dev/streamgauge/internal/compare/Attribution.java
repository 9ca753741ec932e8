package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricNames;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Attributes the change of a mean latency between two points to the parts of that latency, and words the answer. A part is a cause only if
 * the latency and the part are both shown to have changed.
 *
 * @param total the change of the mean latency, over the runs whose time is split if there are any
 * @param parts the change of every part that both sides have; empty if a side's engine gave no times
 * @param causes the part that explains most comes first, and those that work against the change come last
 * @param whyNone a clause on why there is no cause; empty if there is one
 */
public record Attribution(
        Subtraction total, Map<TimePart, Subtraction> parts, List<PartChange> causes, String whyNone) {
    /** A smaller change of a mean can come from the operating system's scheduling. */
    private static final double MIN_MILLIS = 1;

    /** A part that is less than this share of the change explains nothing, however exactly it is known. */
    private static final double MIN_SHARE_OF_CHANGE = 0.02;

    /** Returns the latency whose parts explain a metric, or empty for a metric that no latency explains, such as an accuracy. */
    public static Optional<Latency> latencyBehind(Metric metric) {
        LatencyStatistic statistic = Specs.of(metric).statistic();
        if (statistic != null) {
            boolean isOfFirstToken =
                    List.of(Latency.TTFT, Latency.TTFT_FROM_DUE).contains(statistic.latency());
            return Optional.of(isOfFirstToken ? Latency.TTFT : Latency.E2EL);
        }
        boolean isRate = Metrics.sliceOf(metric).isEmpty() && metric.unit().contains("/s");
        return isRate ? Optional.of(Latency.E2EL) : Optional.empty();
    }

    /** Returns empty if a side lacks the latency. */
    public static Optional<Attribution> of(Point a, Point b, Latency latency) {
        return of(a, b, latency, EnumSet.allOf(TimePart.class), false);
    }

    /**
     * Explains the change of a metric that both points have by the latency behind it.
     *
     * @param isShown whether a gate has already shown that the metric changed
     */
    public static Optional<Attribution> behind(Point a, Point b, Metric metric, boolean isShown) {
        LatencyStatistic statistic = Specs.of(metric).statistic();
        boolean isOfDecode = metric.equals(Metric.TOKENS_PER_USER)
                || (statistic != null && List.of(Latency.TPOT, Latency.ITL).contains(statistic.latency()));
        double change = PointData.meanOfRuns(b, metric).orElseThrow().mean()
                - PointData.meanOfRuns(a, metric).orElseThrow().mean();
        double loss = metric.isHigherBetter() ? -change : change;
        return latencyBehind(metric)
                .flatMap(latency -> of(
                        a,
                        b,
                        latency,
                        isOfDecode ? EnumSet.of(TimePart.DECODE) : EnumSet.allOf(TimePart.class),
                        isShown))
                .map(found -> found.causes.isEmpty()
                                || found.causes.get(0).change().value() * loss > 0
                        ? found
                        : new Attribution(
                                found.total, found.parts, List.of(), titleOf(found.total) + " moved the other way"));
    }

    private static Optional<Attribution> of(
            Point a, Point b, Latency latency, Set<TimePart> candidates, boolean isShown) {
        if (PointData.meanOfRuns(a, latency.mean()).isEmpty()
                || PointData.meanOfRuns(b, latency.mean()).isEmpty()) {
            return Optional.empty();
        }
        Optional<Point> splitA = withSplitRuns(a, latency);
        Optional<Point> splitB = withSplitRuns(b, latency);
        if (splitA.isEmpty() || splitB.isEmpty()) {
            String lacking = splitA.isPresent()
                    ? "B has no times"
                    : splitB.isPresent() ? "A has no times" : "neither side has times";
            return Optional.of(unsplit(a, b, latency, isShown, lacking));
        }
        Subtraction total = Subtraction.between(splitA.get(), splitB.get(), latency.mean());
        Map<TimePart, Subtraction> parts = partsOf(splitA.get(), splitB.get(), latency);
        // A figure of decode alone can change while the whole stays the same.
        Subtraction explained = candidates.size() == 1
                ? parts.getOrDefault(candidates.iterator().next(), total)
                : total;
        if (!isShown && !explained.isBeyondNoise(MIN_MILLIS)) {
            return Optional.of(new Attribution(total, parts, List.of(), unchanged(total)));
        }
        List<Map.Entry<TimePart, Subtraction>> changed = parts.entrySet().stream()
                .filter(part -> candidates.contains(part.getKey())
                        && part.getValue().exceeds(0)
                        && Math.abs(part.getValue().value()) >= MIN_SHARE_OF_CHANGE * Math.abs(explained.value()))
                .sorted(Comparator.comparingDouble(part -> -part.getValue().value() * explained.value()))
                .toList();
        if (changed.isEmpty() || changed.get(0).getValue().value() * explained.value() <= 0) {
            return Optional.of(new Attribution(
                    total,
                    parts,
                    List.of(),
                    "no one part of " + titleOf(total) + " is shown to account for the change"));
        }
        Evidence evidence = new Evidence(splitA.get(), splitB.get());
        List<PartChange> causes = new ArrayList<>();
        changed.forEach(part -> causes.add(new PartChange(
                part.getKey(),
                part.getValue(),
                evidence.of(part.getKey(), part.getValue().value()))));
        return Optional.of(new Attribution(total, parts, List.copyOf(causes), ""));
    }

    /** Without the engine's times the whole change is one part, which is a cause only if other figures changed with it. */
    private static Attribution unsplit(Point a, Point b, Latency latency, boolean isShown, String lacking) {
        Subtraction total = Subtraction.between(a, b, latency.mean());
        if (!isShown && !total.isBeyondNoise(MIN_MILLIS)) {
            return new Attribution(total, Map.of(), List.of(), unchanged(total));
        }
        List<String> evidence = new Evidence(a, b).ofWhole(latency, total.value());
        return evidence.isEmpty()
                ? new Attribution(
                        total,
                        Map.of(),
                        List.of(),
                        lacking + " for queue, prefill and decode from its server's metrics")
                : new Attribution(total, Map.of(), List.of(new PartChange(TimePart.OTHER, total, evidence)), "");
    }

    private static String unchanged(Subtraction total) {
        return titleOf(total) + " is not shown to have changed";
    }

    private static Optional<Point> withSplitRuns(Point point, Latency latency) {
        List<List<Summary>> forks = point.forks().stream()
                .map(fork -> fork.stream()
                        .filter(run -> run.isComplete()
                                && !TimePart.split(run.scores(), latency).isEmpty())
                        .toList())
                .filter(fork -> !fork.isEmpty())
                .toList();
        return forks.isEmpty()
                ? Optional.empty()
                : Optional.of(new PointData(point.benchmark(), point.params(), forks, null, List.of()));
    }

    private static Map<TimePart, Subtraction> partsOf(Point a, Point b, Latency latency) {
        Map<TimePart, Subtraction> parts = new EnumMap<>(TimePart.class);
        boolean haveSameParts = true;
        for (TimePart part : TimePart.values()) {
            Optional<FigureWithError> before = figureOf(a, latency, part);
            Optional<FigureWithError> after = figureOf(b, latency, part);
            haveSameParts &= before.isPresent() == after.isPresent();
            // The last part is what the others leave, so it means the same only if they do.
            if (before.isPresent() && after.isPresent() && (part != TimePart.OTHER || haveSameParts)) {
                parts.put(part, new Subtraction(latency.mean(), before.get(), after.get()));
            }
        }
        return parts;
    }

    /** An engine gives no time of a single request, so with too few runs a part is taken to be as uncertain as the latency that holds it. */
    private static Optional<FigureWithError> figureOf(Point point, Latency latency, TimePart part) {
        boolean isBeforeFirstToken = part != TimePart.DECODE;
        FigureWithError whole = FigureWithError.of(point, (isBeforeFirstToken ? Latency.TTFT : latency).mean())
                .or(() -> FigureWithError.of(point, latency.mean()))
                .orElseThrow();
        return PointData.meanOfRuns(
                        point,
                        latency.mean(),
                        run -> Stream.ofNullable(TimePart.split(run, latency).get(part))
                                .mapToDouble(Double::doubleValue)
                                .findFirst())
                .map(mean -> whole.basis() == FigureWithError.Basis.REQUESTS
                        ? new FigureWithError(
                                mean.mean(),
                                whole.standardError(),
                                whole.degreesOfFreedom(),
                                whole.runs(),
                                whole.basis())
                        : FigureWithError.of(mean));
    }

    private static String titleOf(Subtraction total) {
        return "mean " + MetricNames.title(total.metric()).replace(" mean", "");
    }

    /** Returns a copy without the evidence that another attribution already cites. */
    public Attribution withoutEvidenceOf(Attribution other) {
        List<String> cited = other.causes.stream()
                .flatMap(cause -> cause.evidence().stream())
                .toList();
        return new Attribution(
                total,
                parts,
                causes.stream()
                        .map(cause -> new PartChange(
                                cause.part(),
                                cause.change(),
                                cause.evidence().stream()
                                        .filter(clause -> !cited.contains(clause))
                                        .toList()))
                        .toList(),
                whyNone);
    }

    /** Returns the sentence that comparisons and failed gates give. */
    @Override
    public String toString() {
        if (causes.isEmpty()) {
            return "No cause found: " + whyNone + ".";
        }
        double error = total.error().orElse(Double.NaN);
        String change = "The change of " + titleOf(total) + ", from "
                + Text.rounded(
                        total.before().value(), Math.min(error, total.before().value() / 10)) + " to "
                + Text.rounded(
                        total.after().value(), Math.min(error, total.after().value() / 10)) + " ms, ";
        return change
                + (parts.isEmpty()
                        ? "is not split into parts, but "
                                + String.join("; ", causes.get(0).evidence())
                        : "lies here: " + Text.join(", ", causes, PartChange::toString))
                + ".";
    }
}
