package dev.streamgauge.internal.judge;

import dev.streamgauge.internal.measure.Batches;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.OfferedLatencies;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.spec.SampleSizes;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.BetaDistribution;

/**
 * Tests a percentile objective by counting the offered requests that were over the limit, pooled over a point's runs,
 * and says how many more would settle an undecided one. A p99 is within its limit if at most 1% are over it. The
 * interval of that share is Clopper and Pearson's, on counts that are divided by the design effect, since slow requests
 * come in clusters.
 */
record ShareOverLimit(double percent, long samples, long over, double designEffect) {
    /**
     * Clusters of requests over the limit are too rare to measure in a run that passes, so clustering is also measured at a lower
     * threshold. That lies at least this share of the way from the median to the limit, since jitter far below a limit says nothing of it.
     */
    private static final double MIN_WAY_TO_LIMIT = 1.0 / 3;

    private static final double MAX_GROWTH = 1e4;

    /** Returns empty unless the metric is a percentile below 100 and every run has its requests. */
    static Optional<ShareOverLimit> of(List<? extends Summary> runs, Metric metric, double limitMillis) {
        if (!runs.stream().allMatch(MeasuredRun.class::isInstance)) {
            return Optional.empty();
        }
        List<MeasuredRun> measured = runs.stream().map(MeasuredRun.class::cast).toList();
        Optional<Slice> slice = Metrics.sliceOf(metric);
        if (slice.isPresent()) {
            return of(
                    measured.stream()
                            .flatMap(run -> slice.get().in(run).stream())
                            .toList(),
                    Metrics.withinSlice(metric),
                    limitMillis);
        }
        LatencyStatistic statistic = Metrics.statisticOf(metric).orElse(null);
        if (statistic == null || statistic.percent().orElse(100) == 100) {
            return Optional.empty();
        }
        double percent = statistic.percent().orElseThrow();
        if (statistic.latency().equals(Latency.ITL)) {
            return Optional.of(ofGaps(measured, percent, limitMillis));
        }
        long minCount = SampleSizes.minimumFor(percent) / Math.max(1, measured.size()) + 1;
        double[] millis = measured.stream()
                .flatMapToDouble(run -> Arrays.stream(OfferedLatencies.of(run, statistic.latency(), minCount)))
                .toArray();
        return millis.length == 0 ? Optional.empty() : Optional.of(of(millis, percent, limitMillis));
    }

    private static ShareOverLimit of(double[] millis, double percent, double limit) {
        double[] sorted = millis.clone();
        Arrays.sort(sorted);
        double median = sorted[sorted.length / 2];
        double lower =
                Math.max(sorted[(int) (0.9 * (sorted.length - 1))], median + MIN_WAY_TO_LIMIT * (limit - median));
        double designEffect =
                Math.max(Batches.designEffect(millis, limit), Batches.designEffect(millis, Math.min(lower, limit)));
        return new ShareOverLimit(
                percent,
                millis.length,
                Arrays.stream(millis).filter(value -> value > limit).count(),
                designEffect);
    }

    /** One slow step of the server is a long gap in every reply that is under way, so those gaps count as one. */
    private static ShareOverLimit ofGaps(List<MeasuredRun> runs, double percent, double limitMillis) {
        long samples = 0;
        long over = 0;
        int concurrency = 1;
        for (MeasuredRun run : runs) {
            Samples gaps = run.window().itl();
            long lostGaps = run.failed() * Math.max(1, gaps.count() / Math.max(1, run.successful()));
            samples += gaps.count() + lostGaps;
            over += lostGaps
                    + IntStream.range(0, gaps.distinctValues())
                            .filter(i -> gaps.valueAt(i) / 1e6 > limitMillis)
                            .mapToLong(gaps::countAt)
                            .sum();
            concurrency = Math.max(concurrency, run.peakConcurrency());
        }
        return new ShareOverLimit(percent, samples, over, concurrency);
    }

    boolean looksMet() {
        return over <= allowedShare() * samples + 1e-9;
    }

    boolean isShownMet() {
        return isShownMet(1);
    }

    boolean isShownMissed(double falseFailRate) {
        return isShownMissed(1, falseFailRate);
    }

    /** Returns by what factor the samples must grow to decide, if their share and their clustering stay as they are. */
    double growthToDecide(double falseFailRate) {
        double tooLittle = 1;
        double enough = MAX_GROWTH;
        while ((enough - tooLittle) * samples > 0.5 && enough / tooLittle > 1.0001) {
            double middle = Math.sqrt(tooLittle * enough);
            if (looksMet() ? isShownMet(middle) : isShownMissed(middle, falseFailRate)) {
                enough = middle;
            } else {
                tooLittle = middle;
            }
        }
        return enough;
    }

    private boolean isShownMet(double growth) {
        double weight = growth / designEffect;
        return over < samples
                && BetaDistribution.of(over * weight + 1, (samples - over) * weight)
                                .survivalProbability(allowedShare())
                        <= SampleSizes.FALSE_PASS_RATE;
    }

    private boolean isShownMissed(double growth, double falseFailRate) {
        double weight = growth / designEffect;
        return over > 0
                && BetaDistribution.of(over * weight, (samples - over) * weight + 1)
                                .cumulativeProbability(allowedShare())
                        <= falseFailRate;
    }

    private double allowedShare() {
        return 1 - percent / 100;
    }
}
