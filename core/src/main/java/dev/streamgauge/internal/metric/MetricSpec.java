package dev.streamgauge.internal.metric;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.result.Latency;
import dev.streamgauge.result.RunResult;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds the definition of the public {@code Metric}, and parses a metric's name into its slice and its latency
 * statistic. It also finds the slice of a run that the metric is of. The name is for files and tables; code should use
 * the other components.
 *
 * @param slice null if the metric is of the whole run
 * @param withinSlice the same metric as the slice's own figures list it; null if there is no slice
 * @param statistic null unless the metric is a mean or a percentile of a latency of the whole run
 */
public record MetricSpec(
        String name,
        String unit,
        boolean isHigherBetter,
        @Nullable Slice slice,
        @Nullable MetricSpec withinSlice,
        @Nullable LatencyStatistic statistic) {
    private static final Pattern SLICED_NAME = Pattern.compile(
            "(steady)()\\.(.+)|(part(?=\\.[\\w-]+\\.)|adapter|worker(?=\\.[1-9]\\d{0,8}\\.server\\.)|role(?=\\.(?:prefill|decode)\\.server\\.)|(?:turn|replica|stage)(?=\\.[1-9]\\d{0,8}\\.))\\.([^.]+)\\.(.+)");
    private static final Pattern LATENCY_STATISTIC_NAME =
            Pattern.compile("(\\w+)\\.(?:mean|(median)|p(100|\\d\\d?(?:\\.\\d+)?))");

    public static MetricSpec of(LatencyStatistic statistic) {
        return new MetricSpec(
                statistic.latency() + "." + statistic.statisticName(), "ms", false, null, null, statistic);
    }

    /** Parses a metric's name as a file or a user gives it. No other code takes such names apart. */
    public static MetricSpec named(String name, String unit, boolean isHigherBetter) {
        Matcher sliced = SLICED_NAME.matcher(name);
        if (sliced.matches()) {
            int first = sliced.group(1) != null ? 1 : 4;
            Slice slice = new Slice(
                    Slice.Kind.valueOf(sliced.group(first).toUpperCase(Locale.ROOT)), sliced.group(first + 1));
            return named(sliced.group(first + 2), unit, isHigherBetter).of(slice);
        }
        Matcher statistic = LATENCY_STATISTIC_NAME.matcher(name);
        if (statistic.matches()) {
            for (Latency latency : LatencyStatistic.LATENCIES) {
                if (latency.toString().equals(statistic.group(1))) {
                    String percent = statistic.group(2) != null ? "50" : statistic.group(3);
                    return of(new LatencyStatistic(
                            latency,
                            percent == null ? OptionalDouble.empty() : OptionalDouble.of(Double.parseDouble(percent))));
                }
            }
        }
        return new MetricSpec(name, unit, isHigherBetter, null, null, null);
    }

    /** Returns the same metric, computed over only the requests of this slice. */
    public MetricSpec of(Slice requests) {
        return new MetricSpec(requests.prefix() + name, unit, isHigherBetter, requests, this, null);
    }

    /** Whether its unit is a number of requests, tokens or other things. */
    public boolean isCount() {
        return List.of("req", "tok", "count").contains(unit);
    }

    /** The same metric with no slice at all. */
    public MetricSpec unsliced() {
        return withinSlice == null ? this : withinSlice.unsliced();
    }

    /** Returns the requests of a run that the metric is of, or empty if the run has no such slice. */
    public Optional<RunResult> sliceIn(RunResult run) {
        return slice == null ? Optional.of(run) : slice.in(run).flatMap(requireNonNull(withinSlice)::sliceIn);
    }
}
