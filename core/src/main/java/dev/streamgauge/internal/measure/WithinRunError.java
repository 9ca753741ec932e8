package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/**
 * Estimates the standard error of a figure from the requests of its own run. Verdicts use it when there are too few runs to compare
 * with one another. It cannot show how another start of the server would differ.
 */
public final class WithinRunError {
    /** This relative error stands for one that the run is too short to bound. Only a gross difference can be decided with it. */
    private static final double UNBOUNDED = 1;

    private static final double CRITICAL_Z = 1.96;

    private WithinRunError() {}

    /** Returns the error in the metric's unit. It is empty for a figure that single requests do not make up, and for another tool's run. */
    public static OptionalDouble of(Summary run, Metric metric) {
        OptionalDouble figure = run.scores().get(metric);
        if (!(run instanceof MeasuredRun measured) || figure.isEmpty()) {
            // A recorded baseline keeps the error in place of its requests.
            return run.scores().get(SampledMetric.standardError(metric));
        }
        Optional<Slice> slice = Metrics.sliceOf(metric);
        if (slice.isPresent()) {
            return slice.get()
                    .in(measured)
                    .map(part -> of(part, Metrics.withinSlice(metric)))
                    .orElse(OptionalDouble.empty());
        }
        return relativeError(measured, metric).stream()
                .map(share -> (Double.isNaN(share) ? UNBOUNDED : share) * figure.getAsDouble())
                .findFirst();
    }

    private static OptionalDouble relativeError(MeasuredRun run, Metric metric) {
        Optional<LatencyStatistic> statistic =
                Metrics.statisticOf(metric.equals(Metric.TOKENS_PER_USER) ? Latency.TPOT.median() : metric);
        if (statistic.isPresent()) {
            return statistic.get().percent().orElse(0) == 100
                    ? OptionalDouble.empty()
                    : OptionalDouble.of(ofLatency(run, statistic.get()));
        }
        return amountOf(run, metric).stream()
                .mapToDouble(amount -> ofThroughput(run, amount))
                .findFirst();
    }

    private static double ofLatency(MeasuredRun run, LatencyStatistic statistic) {
        boolean isOfGaps = statistic.latency().equals(Latency.ITL);
        // Rows do not keep their gaps, and a reply's mean gap is its TPOT.
        double[] millis = Arrays.stream(
                        OfferedLatencies.of(run, isOfGaps ? Latency.TPOT : statistic.latency(), Long.MAX_VALUE))
                .filter(Double::isFinite)
                .toArray();
        if (millis.length < 2) {
            return UNBOUNDED;
        }
        if (statistic.percent().isEmpty()) {
            return Batches.relativeErrorOfMean(millis);
        }
        double percent = statistic.percent().getAsDouble();
        if (isOfGaps) {
            return ofPercentile(run.window().itl(), percent, Math.max(1, run.peakConcurrency()));
        }
        Samples samples = Samples.of("latency", Arrays.stream(millis).mapToLong(value -> Math.round(value * 1e6)));
        double threshold = samples.at(Math.min(percent, 90)).toNanos() / 1e6;
        return ofPercentile(samples, percent, Batches.designEffect(millis, threshold));
    }

    /** Returns the relative standard error of a percentile, from the samples at the ranks that bound its 95% interval. */
    public static double ofPercentile(Samples samples, double percent, double designEffect) {
        double reach = CRITICAL_Z * Math.sqrt(percent * (100 - percent) * designEffect / samples.count());
        double figure = samples.at(percent).toNanos();
        // In a longer tail than the samples show, the percentile could lie anywhere above them.
        if (percent + reach > 100 && percent > 50) {
            return UNBOUNDED;
        }
        double above = samples.at(Math.min(100, percent + reach)).toNanos() - figure;
        double below = figure - samples.at(Math.max(0, percent - reach)).toNanos();
        return figure == 0 ? 0 : Math.max(above, below) / CRITICAL_Z / figure;
    }

    /** Returns what each request adds to a throughput, or empty if the metric is no throughput. */
    private static Optional<ToDoubleFunction<RequestRow>> amountOf(MeasuredRun run, Metric metric) {
        if (metric.equals(Metric.OUTPUT_THROUGHPUT)) {
            return Optional.of(row -> row.outputTokens);
        }
        if (metric.equals(Metric.TOTAL_THROUGHPUT) || metric.equals(Metric.TOKENS_PER_GPU)) {
            return Optional.of(row -> row.outputTokens + row.inputTokens().orElse(0));
        }
        if (metric.equals(Metric.GOODPUT)) {
            return run.goodputTest().map(isGood -> row -> isGood.test(row) ? 1 : 0);
        }
        boolean countsRequests = List.of(
                        Metric.REQUEST_THROUGHPUT, Metric.INPUT_THROUGHPUT, Metric.CONVERSATION_THROUGHPUT)
                .contains(metric);
        return countsRequests ? Optional.of(row -> 1) : Optional.empty();
    }

    /**
     * A throughput follows both from how long requests take and from how often they end. Replies that end in waves blur the second,
     * and a queue that fills blurs the first, so the smaller error counts.
     */
    private static double ofThroughput(MeasuredRun run, ToDoubleFunction<RequestRow> amount) {
        List<RequestRow> rows = run.successes()
                .sorted(Comparator.comparingLong(row -> row.endNanos))
                .toList();
        if (rows.size() < 2) {
            return UNBOUNDED;
        }
        double[] amounts = rows.stream().mapToDouble(amount).toArray();
        double[] latencies = rows.stream().mapToDouble(RequestRow::e2elNanos).toArray();
        double[] intervals = new double[rows.size()];
        Arrays.setAll(intervals, i ->
                (double) (rows.get(i).endNanos - (i == 0 ? run.window().fromNanos() : rows.get(i - 1).endNanos)));
        return Math.min(
                Batches.relativeErrorOfRatio(amounts, latencies), Batches.relativeErrorOfRatio(amounts, intervals));
    }
}
