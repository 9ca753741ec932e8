package dev.streamgauge.internal.judge;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.INPUT_LENGTH;
import static dev.streamgauge.internal.plan.WorkloadSettings.EXTRA_BODY;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricSpec;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds what was wrong with a measurement, as far as that bears on a verdict. A fault blocks a pass only if it could have flattered
 * the figure, and blocks a fail only if it could have caused it. Each reason is a sentence without its full stop.
 */
public final class Validity {
    /** Prompts or replies that fall short of their plan by more than this share were less work than was asked for. */
    private static final double MAX_SHORTFALL = 0.1;

    /** A model may end a real prompt's reply early, but replies this short on average are not answers. */
    private static final int MIN_NATURAL_REPLY_TOKENS = 8;

    /** The last request of a load may be sent later than it was due by this share of the run. */
    private static final double MAX_LATENESS = 0.05;

    private static final double SATURATED_CPU_SHARE = 0.9;
    private static final double NOTABLE_CLIENT_SHARE = 0.1;
    private static final String CLIENT_ADVICE = "; give the client idle cores of its own";

    private Validity() {}

    /** Returns why the point's figure may be better than the server really is. */
    static Optional<String> whatFlatters(Point point, Metric metric) {
        MetricSpec whole = Specs.of(metric).unsliced();
        LatencyStatistic statistic = whole.statistic();
        if (statistic == null && !whole.unit().contains("/s")) {
            return Optional.empty();
        }
        if (PointData.warns(point, Finding.Kind.PREFIX_CACHE)) {
            return Optional.of(
                    "The server had these prompts in its prefix cache; use random prompts with no seed, or empty the cache before each run");
        }
        if (hasCutReplies(point)) {
            return Optional.of(
                    "The replies were much shorter than asked for; set ignore-eos, or ask for the length that they have");
        }
        if (anyRun(point, Finding.Kind.INPUT_MISMATCH, Validity::hasCutPrompts)) {
            return Optional.of(
                    "The server counted far fewer input tokens than were planned; give it a longer context, or name its tokenizer");
        }
        // A percentile is hardly moved by leaving out far fewer requests than lie beyond it.
        if (statistic != null
                && PointData.warns(point, Finding.Kind.CANCELLED)
                && PointData.sumOf(point, Metric.CANCELLED_REQUESTS)
                        > (100 - statistic.percent().orElse(98)) / 200 * PointData.requestsIn(point)) {
            return Optional.of(
                    "The slowest requests were cancelled, and so are not in the latencies; let only a share of the users give up, or judge the metric cancelled");
        }
        boolean isOfGaps =
                statistic != null && List.of(Latency.TPOT, Latency.ITL).contains(statistic.latency());
        if ((isOfGaps || metric.equals(Metric.TOKENS_PER_USER))
                && PointData.warns(point, Finding.Kind.BUFFERED_EVENTS)) {
            return Optional.of(
                    "The tokens of a reply were held back and then arrived together; stop whatever buffers the stream, or judge E2EL");
        }
        // A throughput was reached whatever load was meant, but a latency under less load than was meant shows nothing.
        if (statistic != null && anyRun(point, Finding.Kind.RATE_MISSED, Validity::wasSentLate)) {
            return Optional.of(
                    "The requests were not sent at the rate that was asked for; raise the concurrency cap, or lower the rate");
        }
        if (statistic != null && isClientSaturated(point)) {
            return Optional.of("The client was the bottleneck, so the server did not get its load" + CLIENT_ADVICE);
        }
        return Optional.empty();
    }

    /** Returns why the point's figure may be worse than the server really is, by this share or more. */
    static Optional<String> whatHarms(Point point, Metric metric, double share) {
        MetricSpec whole = Specs.of(metric).unsliced();
        if (whole.statistic() == null && !whole.unit().contains("/s")) {
            return Optional.empty();
        }
        if (PointData.runsOf(point).anyMatch(run -> clientShare(run, metric) > Math.max(0, share))) {
            return Optional.of("The client's own delay could account for that" + CLIENT_ADVICE);
        }
        return Optional.empty();
    }

    /** Whether the client's own delay could have made the point's figure worse by this share. */
    public static boolean couldClientCause(Point point, Metric metric, double share) {
        return whatHarms(point, metric, share).isPresent();
    }

    /** Whether the client slowed the point's throughput so much that an answer must say so. */
    public static boolean isClientLimited(Point point) {
        return PointData.runsOf(point)
                .anyMatch(run -> clientShare(run, Metric.REQUEST_THROUGHPUT) > NOTABLE_CLIENT_SHARE);
    }

    static boolean isClientSaturated(Point point) {
        return PointData.runsOf(point).anyMatch(run -> Double.isInfinite(clientShare(run, Metric.REQUEST_THROUGHPUT)));
    }

    /** Returns the most by which the client can have worsened a figure, as a share of it. It is infinite if that has no known bound. */
    private static double clientShare(Summary run, Metric metric) {
        if (!warns(run, Finding.Kind.CLIENT_BOTTLENECK)) {
            return 0;
        }
        double lagMillis = number(run, "client.worstLoopLagMillis");
        if (Double.isNaN(lagMillis) || number(run, "client.loopCpuShare") > SATURATED_CPU_SHARE) {
            return Double.POSITIVE_INFINITY;
        }
        double lostShare = number(run, "client.loopStalledShare") + number(run, "client.loopWaitingForCpuShare");
        double ofARequest = Math.min(
                lostShare, lagMillis / run.scores().get(Latency.E2EL.median()).orElse(lagMillis));
        LatencyStatistic statistic = Specs.of(metric).unsliced().statistic();
        if (statistic == null || statistic.latency().equals(Latency.TPOT)) {
            return ofARequest;
        }
        double figure = run.scores().get(metric).orElse(Double.POSITIVE_INFINITY);
        return lagMillis / Math.max(1e-9, figure - lagMillis);
    }

    private static double number(Summary run, String key) {
        String value = run.metadata().getOrDefault(key, "");
        return value.matches("\\d{1,15}(\\.\\d+)?") ? Double.parseDouble(value) : Double.NaN;
    }

    private static boolean hasCutReplies(Point point) {
        return anyRun(point, Finding.Kind.SHORT_OUTPUTS, run -> {
            Window window = run.window();
            long planned = window.sum(row -> row.isSuccessful() ? row.plannedOutputTokens() : 0);
            long missing = window.sum(row -> row.isShort() ? row.plannedOutputTokens() - row.outputTokens : 0);
            boolean hasFixedLengths = run.plan().workloads().values().stream().anyMatch(Validity::fixesLengths);
            boolean areAnswers = run.outputTokens() >= (long) MIN_NATURAL_REPLY_TOKENS * run.successful()
                    || missing < 0.75 * planned;
            return hasFixedLengths ? missing > MAX_SHORTFALL * planned : !areAnswers;
        });
    }

    /** The token limit of a real prompt is only a cap, but that of a random prompt or a trace is the length of the reply. */
    private static boolean fixesLengths(Settings workload) {
        return Objects.equals(workload.get(EXTRA_BODY).get("ignore_eos"), true)
                || workload.has(INPUT_LENGTH)
                || workload.find(DATASET).filter(DatasetKind::isTrace).isPresent();
    }

    private static boolean hasCutPrompts(MeasuredRun run) {
        Predicate<RequestRow> isCounted =
                row -> row.plannedInputTokens != RequestRow.ABSENT && row.reportedInputTokens != RequestRow.ABSENT;
        return run.window().sum(row -> isCounted.test(row) ? row.reportedInputTokens : 0)
                < (1 - MAX_SHORTFALL) * run.window().sum(row -> isCounted.test(row) ? row.plannedInputTokens : 0);
    }

    /** Whether the point's requests went out over a clearly longer time than was planned. */
    static boolean missedItsRate(Point point) {
        return anyRun(point, Finding.Kind.RATE_MISSED, Validity::wasSentLate);
    }

    private static boolean wasSentLate(MeasuredRun run) {
        List<RequestRow> paced = run.window().rows().stream()
                .filter(row -> row.dueNanos != RequestRow.ABSENT && row.isArrival())
                .toList();
        long lastDue = paced.stream().mapToLong(row -> row.dueNanos).max().orElse(0);
        return paced.stream().anyMatch(row -> row.sentNanos > (1 + MAX_LATENESS) * lastDue);
    }

    /** Whether a run has this warning and is as bad as the test says. A run without its requests is taken to be. */
    private static boolean anyRun(Point point, Finding.Kind kind, Predicate<MeasuredRun> isSerious) {
        return PointData.runsOf(point)
                .anyMatch(run ->
                        warns(run, kind) && (!(run instanceof MeasuredRun measured) || isSerious.test(measured)));
    }

    private static boolean warns(Summary run, Finding.Kind kind) {
        return run.findings().stream()
                .anyMatch(finding -> finding.isWarning() && finding.kind().equals(kind));
    }

    /** Returns why a point's figure is not the server's own, so that later results cannot be held to it. */
    static Optional<String> whyNoBaseline(Point point, Metric metric) {
        if (!Metrics.isAccuracy(metric) && isClientSaturated(point)) {
            return Optional.of("The client was the bottleneck, so a slower server would not show" + CLIENT_ADVICE);
        }
        return whatFlatters(point, metric);
    }

    /** Returns why the current point may look better against its baseline than it is. */
    static Optional<String> whatFlatters(Point baseline, Point current, Metric metric) {
        if (Metrics.isAccuracy(metric)) {
            return Optional.empty();
        }
        if (isClientSaturated(baseline)) {
            return Optional.of(
                    "The client was the baseline's bottleneck, so a slower server would not show; record it again with idle cores for the client");
        }
        if (number(current, "server.gpus") > number(baseline, "server.gpus") && !metric.equals(Metric.TOKENS_PER_GPU)) {
            return Optional.of("The server has more GPUs than the baseline's; gate " + Metric.TOKENS_PER_GPU
                    + ", or record a new baseline");
        }
        if (meanReplyTokens(current) < 0.75 * meanReplyTokens(baseline)) {
            return Optional.of(
                    "The replies were much shorter than the baseline's; set ignore-eos, or record a new baseline");
        }
        return otherHardware(baseline, current).or(() -> whatFlatters(current, metric));
    }

    /** Returns why the current point may look worse against its baseline than it is, by this share or more. */
    static Optional<String> whatHarms(Point baseline, Point current, Metric metric, double share) {
        if (Metrics.isAccuracy(metric)) {
            return Optional.empty();
        }
        if (PointData.warns(baseline, Finding.Kind.PREFIX_CACHE)
                && !PointData.warns(current, Finding.Kind.PREFIX_CACHE)) {
            return Optional.of(
                    "The baseline's prompts were in the server's prefix cache; record it again with fresh prompts or an empty cache");
        }
        return otherHardware(baseline, current).or(() -> whatHarms(current, metric, share));
    }

    private static Optional<String> otherHardware(Point baseline, Point current) {
        // The client's processor is also the server's only if the engine was started here and has no GPU.
        boolean servesOnThisProcessor =
                !PointData.metadata(current, "server.engine").isEmpty()
                        && PointData.metadata(current, "gpu.model").isEmpty()
                        && !PointData.isSimulated(current);
        String key = servesOnThisProcessor ? "client.cpu" : "gpu.model";
        String before = PointData.metadata(baseline, key);
        String now = PointData.metadata(current, key);
        if (before.isEmpty() || now.isEmpty() || before.equals(now)) {
            return Optional.empty();
        }
        return Optional.of("The baseline ran on " + before + " and this ran on " + now
                + "; record a baseline on the same hardware");
    }

    private static double number(Point point, String key) {
        return PointData.runsOf(point)
                .mapToDouble(run -> number(run, key))
                .findFirst()
                .orElse(Double.NaN);
    }

    private static double meanReplyTokens(Point point) {
        return PointData.sumOf(point, Metric.OUTPUT_TOKENS) / PointData.sumOf(point, Metric.SUCCESSFUL_REQUESTS);
    }
}
