package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.statistics.distribution.BinomialDistribution;

/**
 * Applies MLPerf's early-stopping rule, which says how many requests it takes to show that a latency percentile is
 * within a limit. There are enough once a server that was exactly at the limit would, 99 times in 100, have had more
 * slow requests than were seen.
 */
public final class PercentileRule {
    private static final double SIGNIFICANCE_LEVEL = 0.01;

    private PercentileRule() {}

    /** How many samples there are, how many of them are over the limit, and how many the rule asks for. */
    public record SampleCount(double percent, long samples, long over, long needed) {
        /** Whether there would be too few samples even if none were over the limit. */
        public boolean isTooFewForAny() {
            return samples < PercentileRule.needed(percent, 0);
        }

        public boolean isEnough() {
            return samples >= needed;
        }

        @Override
        public String toString() {
            return "not enough requests to be sure: " + Text.count(samples) + " were measured, and with "
                    + Text.count(over) + " over the limit it takes " + Text.count(needed);
        }
    }

    /**
     * Counts the samples of these runs, or returns empty unless the metric is a percentile below 100. An imported run
     * has no samples, so none of its requests counts as over the limit.
     */
    public static Optional<SampleCount> of(List<? extends Summary> runs, Metric metric, double limitMillis) {
        Optional<Slice> slice = Metrics.sliceOf(metric);
        if (slice.isPresent()) {
            List<RunResult> slices = runs.stream()
                    .flatMap(run -> run instanceof RunResult whole ? slice.get().in(whole).stream() : Stream.empty())
                    .toList();
            return of(slices, Metrics.withinSlice(metric), limitMillis);
        }
        LatencyStatistic statistic = Metrics.statisticOf(metric).orElse(null);
        if (statistic == null || statistic.percent().orElse(100) == 100) {
            return Optional.empty();
        }
        long samples = 0;
        long over = 0;
        for (Summary run : runs) {
            if (run instanceof RunResult measured && statistic.latency().of(measured) instanceof Samples own) {
                samples += own.count();
                over += IntStream.range(0, own.distinctValues())
                        .filter(i -> own.valueAt(i) / 1e6 > limitMillis)
                        .mapToLong(own::countAt)
                        .sum();
            } else {
                samples += (long) run.scores().get(Metric.SUCCESSFUL_REQUESTS).orElse(0);
            }
        }
        double percent = statistic.percent().orElseThrow();
        return samples == 0
                ? Optional.empty()
                : Optional.of(new SampleCount(percent, samples, over, needed(percent, over)));
    }

    /** Returns how many samples the rule needs. For a p99 that is 459 with none over the limit, and 662 with one. */
    public static long needed(double percent, long over) {
        int tooFew = (int) Math.min(over, Integer.MAX_VALUE - 1);
        int enough = Integer.MAX_VALUE;
        while (enough - tooFew > 1) {
            int middle = tooFew + (enough - tooFew) / 2;
            if (BinomialDistribution.of(middle, 1 - percent / 100).cumulativeProbability((int) over)
                    <= SIGNIFICANCE_LEVEL) {
                enough = middle;
            } else {
                tooFew = middle;
            }
        }
        return enough;
    }
}
