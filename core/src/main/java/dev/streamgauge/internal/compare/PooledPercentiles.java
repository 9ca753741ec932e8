package dev.streamgauge.internal.compare;

import dev.streamgauge.internal.measure.WithinRunError;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricSpec;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.RunResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes the percentiles of one point over the requests of all its runs, and remembers them. A large sweep's latencies are on disk,
 * so the usual percentiles are all computed when the first is asked for. It is only a cache, so any two are equal.
 */
public final class PooledPercentiles {
    private static final List<Latency> USUAL_LATENCIES = List.of(Latency.TTFT, Latency.TPOT, Latency.ITL, Latency.E2EL);
    private static final List<Double> USUAL_PERCENTS = List.of(50.0, 99.0);

    private final Map<String, Optional<Percentile>> known = new HashMap<>();

    /** The error is the standard error that so many independent requests would leave. */
    record Percentile(double millis, double errorMillis) {
        static Optional<Percentile> of(Samples all, double percent) {
            if (all.isEmpty()) {
                return Optional.empty();
            }
            double millis = all.at(percent).toNanos() / 1e6;
            return Optional.of(
                    new Percentile(millis, percent == 100 ? 0 : millis * WithinRunError.ofPercentile(all, percent, 1)));
        }
    }

    /** {@code runs} must be the same in every call. The result is empty if they have no samples. */
    synchronized Optional<Percentile> of(MetricSpec metric, LatencyStatistic statistic, List<RunResult> runs) {
        if (known.isEmpty()) {
            for (Latency latency : USUAL_LATENCIES) {
                Samples all = merged(runs.stream(), latency);
                USUAL_PERCENTS.forEach(
                        percent -> known.put(latency.percentile(percent).name(), Percentile.of(all, percent)));
            }
        }
        return known.computeIfAbsent(
                metric.name(),
                name -> Percentile.of(
                        merged(runs.stream().flatMap(run -> metric.sliceIn(run).stream()), statistic.latency()),
                        statistic.percent().getAsDouble()));
    }

    private static Samples merged(Stream<RunResult> runs, Latency latency) {
        return Samples.merge(
                latency.toString(), runs.map(run -> (Samples) latency.of(run)).toList());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PooledPercentiles;
    }

    @Override
    public int hashCode() {
        return 0;
    }
}
