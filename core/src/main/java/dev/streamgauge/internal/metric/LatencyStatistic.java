package dev.streamgauge.internal.metric;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Names a percentile of a latency, or its mean if {@code percent} is empty, and computes that statistic from a run's
 * samples.
 */
public record LatencyStatistic(Latency latency, OptionalDouble percent) {
    public static final List<Latency> LATENCIES = List.of(
            Latency.TTFT,
            Latency.TPOT,
            Latency.ITL,
            Latency.E2EL,
            Latency.TTFT_FROM_DUE,
            Latency.E2EL_FROM_DUE,
            Latency.TIME_TO_FIRST_ANSWER,
            Latency.CONVERSATION);

    /** Empty if the run has no samples of this latency. */
    public OptionalDouble millisIn(RunResult run) {
        Latencies samples = latency.of(run);
        if (samples.isEmpty()) {
            return OptionalDouble.empty();
        }
        Duration time = percent.isPresent() ? ((Samples) samples).at(percent.getAsDouble()) : samples.mean();
        return OptionalDouble.of(time.toNanos() / 1e6);
    }

    /** Such as "mean" or "p99". */
    public String statisticName() {
        return percent.isPresent() ? "p" + Text.plain(percent.getAsDouble()) : "mean";
    }
}
