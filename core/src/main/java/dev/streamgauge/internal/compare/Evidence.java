package dev.streamgauge.internal.compare;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;

/** Finds the figures that changed between two points in the direction that would make a part of their latency change as it did. */
final class Evidence {
    private static final int SAME_WAY = 1;
    private static final int OPPOSITE_WAY = -1;
    private static final int EITHER_WAY = 0;

    private static final Set<TimePart> IN_THE_ENGINE = EnumSet.of(TimePart.QUEUE, TimePart.PREFILL, TimePart.DECODE);
    private static final Metric REPLY_LENGTH = Metric.lowerIsBetter("replyLength", "tok");

    /**
     * @param way whether the figure rises or falls when these parts get slower
     * @param isNotable takes the smaller and the larger of the two figures
     */
    private record Sign(
            String name, Metric metric, Set<TimePart> parts, int way, BiPredicate<Double, Double> isNotable) {}

    /** The signs that are nearest to a setting come first. */
    private static final List<Sign> SIGNS = List.of(
            new Sign(
                    "preemptions",
                    Metric.PREEMPTIONS,
                    IN_THE_ENGINE,
                    SAME_WAY,
                    (low, high) -> high >= Math.max(1, 1.5 * low)),
            new Sign(
                    "peak KV cache use",
                    Metric.PEAK_KV_CACHE_USE,
                    IN_THE_ENGINE,
                    SAME_WAY,
                    (low, high) -> high >= Math.max(0.8, low + 0.1)),
            new Sign(
                    "prefix cache hits",
                    Metric.PREFIX_CACHE_HIT_RATE,
                    IN_THE_ENGINE,
                    OPPOSITE_WAY,
                    (low, high) -> high >= low + 0.05),
            new Sign(
                    "the most requests running at once",
                    Metric.PEAK_RUNNING,
                    Set.of(TimePart.QUEUE),
                    OPPOSITE_WAY,
                    apartBy(0.2)),
            new Sign("the mean batch size", Metric.BATCH_SIZE, Set.of(TimePart.QUEUE), OPPOSITE_WAY, apartBy(0.2)),
            new Sign(
                    "the longest queue",
                    Metric.PEAK_QUEUE,
                    Set.of(TimePart.QUEUE),
                    SAME_WAY,
                    (low, high) -> high >= Math.max(low + 2, 1.5 * low)),
            new Sign(
                    "the accepted length",
                    Metric.ACCEPTANCE_LENGTH,
                    Set.of(TimePart.DECODE),
                    OPPOSITE_WAY,
                    apartBy(0.03)),
            new Sign("the mean length of a reply", REPLY_LENGTH, Set.of(TimePart.DECODE), SAME_WAY, apartBy(0.05)),
            new Sign("mean TPOT", Latency.TPOT.mean(), Set.of(TimePart.DECODE), SAME_WAY, apartBy(0.03)),
            new Sign("the mean batch size", Metric.BATCH_SIZE, Set.of(TimePart.DECODE), SAME_WAY, apartBy(0.2)),
            new Sign(
                    "GPU power",
                    Metric.GPU_POWER,
                    Set.of(TimePart.PREFILL, TimePart.DECODE),
                    EITHER_WAY,
                    apartBy(0.05)));

    private final Point a;
    private final Point b;
    private final Set<Metric> cited = new HashSet<>();

    Evidence(Point a, Point b) {
        this.a = a;
        this.b = b;
    }

    private static BiPredicate<Double, Double> apartBy(double share) {
        return (low, high) -> high > (1 + share) * low;
    }

    /** Returns the clauses for a part that changed by this much. A figure that an earlier call cited is not cited again. */
    List<String> of(TimePart part, double millis) {
        return of(sign -> sign.parts().contains(part), millis);
    }

    /** Returns the clauses for a latency that is not split. TPOT is left out, since it would only say again that replies took longer. */
    List<String> ofWhole(Latency latency, double millis) {
        return of(
                sign -> !sign.metric().equals(Latency.TPOT.mean())
                        && (latency.equals(Latency.E2EL) || !sign.parts().equals(Set.of(TimePart.DECODE))),
                millis);
    }

    private List<String> of(Predicate<Sign> applies, double millis) {
        List<String> clauses = new ArrayList<>();
        for (Sign sign : SIGNS) {
            Optional<Mean> before = meanOf(a, sign.metric());
            Optional<Mean> after = meanOf(b, sign.metric());
            if (applies.test(sign)
                    && before.isPresent()
                    && after.isPresent()
                    && isShown(sign, before.get(), after.get(), millis)
                    && cited.add(sign.metric())) {
                clauses.add(
                        sign.name() + " went from " + shown(before.get(), false) + " to " + shown(after.get(), true));
            }
        }
        return clauses;
    }

    private static boolean isShown(Sign sign, Mean before, Mean after, double millis) {
        Subtraction change = new Subtraction(sign.metric(), FigureWithError.of(before), FigureWithError.of(after));
        // Two samples give an interval too wide to show anything.
        boolean isNoise = Math.min(before.count(), after.count()) > 2 && !change.exceeds(0);
        return sign.way() * change.value() * millis >= 0
                && !isNoise
                && sign.isNotable().test(Math.min(before.mean(), after.mean()), Math.max(before.mean(), after.mean()));
    }

    private static Optional<Mean> meanOf(Point point, Metric metric) {
        if (!metric.equals(REPLY_LENGTH)) {
            return PointData.meanOfRuns(point, metric);
        }
        return PointData.meanOfRuns(
                point,
                metric,
                run -> DoubleStream.of(run.get(Metric.OUTPUT_TOKENS).orElse(Double.NaN)
                                / run.get(Metric.SUCCESSFUL_REQUESTS).orElse(0))
                        .filter(Double::isFinite)
                        .findFirst());
    }

    private static String shown(Mean figure, boolean withUnit) {
        String unit = figure.metric().unit();
        if (unit.equals("share")) {
            return Text.decimals(100 * figure.mean(), 0) + "%";
        }
        String number = Text.plain(
                BigDecimal.valueOf(figure.mean()).round(new MathContext(3)).doubleValue());
        return withUnit && List.of("ms", "W").contains(unit) ? number + " " + unit : number;
    }
}
