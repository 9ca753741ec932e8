package dev.streamgauge.internal.spec;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import java.util.Collection;

/** Works out how few requests can show that a percentile is within a limit, and refuses a stated count that is below that. */
public final class SampleSizes {
    /** A server that is exactly at its limit passes with at most this probability. */
    public static final double FALSE_PASS_RATE = 0.01;

    private SampleSizes() {}

    /** Returns how many samples it takes if none is over the limit. For a p99 that is 459. */
    public static long minimumFor(double percent) {
        return (long) Math.ceil(Math.log(FALSE_PASS_RATE) / Math.log(percent / 100));
    }

    /** Returns the fewest requests that can show an objective on this metric. It is 0 unless that is a percentile of requests. */
    public static long minimumFor(Metric metric) {
        LatencyStatistic statistic = Specs.of(metric).unsliced().statistic();
        if (statistic == null
                || statistic.latency().equals(Latency.ITL)
                || statistic.percent().orElse(100) == 100) {
            return 0;
        }
        return minimumFor(statistic.percent().orElseThrow());
    }

    public static long minimumFor(Collection<Metric> metrics) {
        return metrics.stream().mapToLong(SampleSizes::minimumFor).max().orElse(0);
    }

    /** Throws if this many runs of the workload could never show one of the client's objectives. */
    public static void requireEnough(WorkloadSpec workload, long runs, Settings client) {
        // A conversation or a trace's record may be any number of requests.
        if (client.get(ALLOW_UNDECIDED)
                || workload.anyDataset(dataset -> dataset.session() != DatasetSpec.Session.REQUEST)
                || workload.count().isEmpty()) {
            return;
        }
        long requests = runs * workload.count().getAsInt();
        for (Metric metric : client.get(SLO).keySet()) {
            if (requests < minimumFor(metric)) {
                throw new IllegalArgumentException(
                        "The objective on " + metric + " takes at least " + Text.count(minimumFor(metric), "request")
                                + " to show, and this would send only " + Text.count(requests)
                                + (runs > 1 ? " in " + runs + " runs" : "")
                                + ". Send more, leave the count open, or let an undecided verdict pass (--allow-undecided, or allowUndecided())");
            }
        }
    }
}
