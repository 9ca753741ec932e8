package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.WorkloadSettings.BURSTINESS;
import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.SentRequests;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.steadystate.Backlog;
import dev.streamgauge.result.Metric;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of the public {@code Capacity}, and works out how many replicas of each measured point a demand
 * needs. It leaves out points that miss their objectives or are unlike the demand, says why, and prices the rest and
 * sorts them by cost.
 *
 * @param demand requests a second, or users; 0 until it is stated
 * @param demandLengths the mean lengths of the demand's requests, if they are known
 * @param gpuPrice 0 until it is stated
 * @param gpus of a replica, for points that do not record it; 0 if it is not stated
 */
@RecordBuilder
public record Sizing(
        List<Point> points,
        Objectives objectives,
        double demand,
        boolean isUsers,
        @Nullable MeanLengths demandLengths,
        double gpuPrice,
        int gpus,
        double headroom)
        implements SizingBuilder.With {
    /** A demand of exactly so many replicas must not need one more. */
    private static final double ROUNDING = 1e-9;

    /** The mean number of tokens in a request's prompt and in its reply. Each is NaN if it is not known. */
    public record MeanLengths(double input, double output) {
        static MeanLengths of(Point point) {
            double requests = PointData.sumOf(point, Metric.SUCCESSFUL_REQUESTS);
            return new MeanLengths(
                    meanOf(point, Metric.INPUT_TOKENS, requests), meanOf(point, Metric.OUTPUT_TOKENS, requests));
        }

        private static double meanOf(Point point, Metric tokens, double requests) {
            return requests > 0 && point.estimate(tokens).isPresent()
                    ? PointData.sumOf(point, tokens) / requests
                    : Double.NaN;
        }

        boolean isLighterThan(MeanLengths other) {
            return (input < other.input && SentRequests.areDifferentLengths(input, other.input))
                    || (output < other.output && SentRequests.areDifferentLengths(output, other.output));
        }

        @Override
        public String toString() {
            return Math.round(input) + " tokens in and " + Math.round(output) + " out";
        }
    }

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

    /** Returns the objectives that a point is held to, which are those stored with it and those given here. */
    public Objectives objectivesOf(Point point) {
        return objectives.addedToThoseOf(point);
    }

    /** Returns why nothing can be sized from a point, or empty if it can. */
    public Optional<String> obstacle(Point point) {
        Objectives own = objectivesOf(point);
        if (!own.hasLimits()) {
            return Optional.of("it has no objective");
        }
        List<Miss> misses = new Judge(own, points).missesOf(point);
        if (!misses.isEmpty()) {
            return Optional.of(misses.get(0).text());
        }
        if (demandLengths != null && MeanLengths.of(point).isLighterThan(demandLengths)) {
            return Optional.of(
                    "its requests have " + MeanLengths.of(point) + ", and the demand's have " + demandLengths);
        }
        if (isUsers) {
            return served(point) > 0
                    ? Optional.empty()
                    : Optional.of("it was not measured with a fixed number of users");
        }
        if (wasSentAtOnce(point)) {
            return Optional.of("its requests were all sent at once, which shows no rate that the server can keep up");
        }
        return served(point) > 0 ? Optional.empty() : Optional.of("it has no request throughput");
    }

    private static boolean wasSentAtOnce(Point point) {
        RunPlan plan = PointData.planOf(point);
        boolean isLoadKnown = !plan.equals(RunPlan.UNKNOWN)
                && PointData.metadata(point, Comparability.LOAD_UNKNOWN).isEmpty();
        return isLoadKnown
                && !plan.isPaced()
                && plan.workloads().values().stream().noneMatch(part -> part.has(MAX_CONCURRENCY));
    }

    /**
     * A run's throughput also counts the time in which its last replies end, so it is below a rate that the server kept up with. That
     * rate counts only if the run was long enough to show that the server kept up.
     */
    private static double requestsPerSecond(Point point) {
        double throughput =
                point.estimate(Metric.REQUEST_THROUGHPUT).map(Estimate::mean).orElse(0.0);
        RunPlan plan = PointData.planOf(point);
        if (point.runs().isEmpty() || !plan.isPaced() || Judge.backlogOf(point) != Backlog.LEVEL) {
            return throughput;
        }
        Window window = ((MeasuredRun) point.runs().get(point.runs().size() - 1)).window();
        double served = window.count(RequestRow::isSuccessful);
        if (plan.hasConstantLoad() && plan.requestRate().isPresent()) {
            return plan.requestRate().getAsDouble()
                    / plan.shard().count()
                    * served
                    / window.count(RequestRow::isArrival);
        }
        long lastDue = window.rows().stream()
                .filter(RequestRow::isArrival)
                .mapToLong(row -> row.dueNanos)
                .max()
                .orElse(0);
        return lastDue > 0 && Backlog.lifetimesIn(window.rows()) >= Backlog.MIN_LIFETIMES
                ? served * 1e9 / lastDue
                : throughput;
    }

    /** Returns the requests a second, or the users, that one replica takes. Users send a request as soon as they have their last reply, or after their think time, so a paced load says nothing of them. */
    public double served(Point point) {
        if (!isUsers) {
            return requestsPerSecond(point);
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
        if (points.stream().noneMatch(point -> objectivesOf(point).hasLimits())) {
            throw new IllegalArgumentException(
                    "Sizing needs an objective, since a server takes any load if its users wait long enough, and these results store none; add one, such as --slo ttft.p99=500, or slo(metric, worst)");
        }
        requireOneWorkload();
        return points.stream()
                .filter(point -> obstacle(point).isEmpty())
                .<Capacity.Option>map(this::sized)
                .sorted(Comparator.comparingDouble(Capacity.Option::costPerHour)
                        .thenComparingDouble(
                                option -> option.costPerMillionOutputTokens().orElse(0)))
                .toList();
    }

    /** The lightest of several workloads would always come out cheapest, whatever the demand is like. */
    private void requireOneWorkload() {
        List<MeanLengths> lengths = points.stream()
                .filter(point -> !point.forks().isEmpty())
                .collect(Copies.groupedBy(point -> PointData.planOf(point).canonicalDatasets()))
                .values()
                .stream()
                .map(alike -> MeanLengths.of(Collections.max(alike, Comparator.comparingLong(PointData::requestsIn))))
                .toList();
        for (MeanLengths light : demandLengths == null ? lengths : List.<MeanLengths>of()) {
            lengths.stream().filter(light::isLighterThan).findFirst().ifPresent(heavy -> {
                throw new IllegalArgumentException(
                        "The points are of several workloads, such as " + light + ", and " + heavy
                                + ". Say what the demand is like (--demand TRACE, --demand-lengths IN:OUT, or demandLengths(in, out)), or give only the results that are like it");
            });
        }
    }

    /** Returns the output of a replica at the rate that it is sized for, so that the cost of tokens agrees with the number of replicas. */
    private static double outputTokensPerSecond(Point point, Estimate measured) {
        double throughput =
                point.estimate(Metric.REQUEST_THROUGHPUT).map(Estimate::mean).orElse(0.0);
        return throughput > 0 ? measured.mean() * requestsPerSecond(point) / throughput : measured.mean();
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
                .mapToDouble(output -> costPerMillion(each * gpuPrice, outputTokensPerSecond(point, output)))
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
