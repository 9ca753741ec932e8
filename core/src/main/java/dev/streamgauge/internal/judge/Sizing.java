package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.WorkloadSettings.BURSTINESS;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What a {@code Capacity} holds, and the sums that it does.
 *
 * @param demand requests a second, or users; 0 until it is stated
 * @param gpuPrice 0 until it is stated
 * @param gpus of a replica, for points that do not record it; 0 if it is not stated
 */
@RecordBuilder
public record Sizing(
        List<Point> points,
        Objectives objectives,
        double demand,
        boolean isUsers,
        double gpuPrice,
        int gpus,
        double headroom)
        implements SizingBuilder.With {
    /** A demand of exactly so many replicas must not need one more. */
    private static final double ROUNDING = 1e-9;

    public record Choice(
            Point point, long replicas, long gpus, double costPerHour, OptionalDouble costPerMillionOutputTokens)
            implements Capacity.Option {
        @Override
        public String toString() {
            return Text.count(replicas, "replica") + " of " + point.name() + " on " + Text.count(gpus, "GPU") + ", "
                    + Text.decimals(costPerHour, 2) + " an hour"
                    + (costPerMillionOutputTokens.isEmpty()
                            ? ""
                            : " and " + Text.figure(costPerMillionOutputTokens.getAsDouble())
                                    + " a million output tokens")
                    + (PointData.isSimulated(point) ? " (simulated)" : "");
        }
    }

    public static double costPerMillion(double costPerHour, double tokensPerSecond) {
        return costPerHour * 1e6 / (3600 * tokensPerSecond);
    }

    /** Why nothing can be sized from a point; empty if it can. */
    public Optional<String> obstacle(Point point) {
        List<Miss> misses = new Judge(objectives, points).missesOf(point);
        if (!misses.isEmpty()) {
            return Optional.of(misses.get(0).text());
        }
        return served(point) > 0
                ? Optional.empty()
                : Optional.of(
                        isUsers ? "it was not measured with a fixed number of users" : "it has no request throughput");
    }

    /** Users send a request as soon as they have their last reply, or after their think time, so a paced load says nothing of them. */
    public double served(Point point) {
        if (!isUsers) {
            return point.estimate(Metric.REQUEST_THROUGHPUT).map(Estimate::mean).orElse(0.0);
        }
        RunPlan plan = PointData.planOf(point);
        if (plan.maxConcurrency().isEmpty()
                || !plan.workload()
                        .only(WorkloadSettings.RATE)
                        .without(BURSTINESS)
                        .withoutDefaults()
                        .equals(Settings.NONE)) {
            return 0;
        }
        // A cap above the number of requests was never reached.
        double requests =
                point.estimate(Metric.SUCCESSFUL_REQUESTS).map(Estimate::mean).orElse(Double.MAX_VALUE);
        return Math.min(plan.maxConcurrency().getAsInt(), requests);
    }

    public List<Capacity.Option> options() {
        if (demand == 0 || gpuPrice == 0) {
            throw new IllegalStateException(
                    "Sizing needs a demand and a price; add demand(...) or users(...), and gpuPrice(...)");
        }
        return points.stream()
                .filter(point -> obstacle(point).isEmpty())
                .<Capacity.Option>map(this::sized)
                .sorted(Comparator.comparingDouble(Capacity.Option::costPerHour)
                        .thenComparingDouble(
                                option -> option.costPerMillionOutputTokens().orElse(0)))
                .toList();
    }

    private Choice sized(Point point) {
        String recorded = PointData.metadata(point, "server.gpus");
        int each = recorded.matches("[1-9]\\d{0,8}") ? Integer.parseInt(recorded) : gpus;
        if (each == 0) {
            throw new IllegalArgumentException(
                    point.name() + " does not say how many GPUs its server had; state that (--gpus N, or gpus(n))");
        }
        long replicas = Math.max(1, (long) Math.ceil(demand / (served(point) * (1 - headroom)) - ROUNDING));
        OptionalDouble perMillion = point.estimate(Metric.OUTPUT_THROUGHPUT).stream()
                .mapToDouble(output -> costPerMillion(each * gpuPrice, output.mean()))
                .filter(Double::isFinite)
                .findFirst();
        return new Choice(
                point,
                replicas,
                replicas * each,
                BigDecimal.valueOf(gpuPrice)
                        .multiply(BigDecimal.valueOf(replicas * each))
                        .doubleValue(),
                perMillion);
    }
}
