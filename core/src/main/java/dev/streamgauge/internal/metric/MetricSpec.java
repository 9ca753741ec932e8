package dev.streamgauge.internal.metric;

import dev.streamgauge.result.Latency;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code Metric} holds. Its name is for files and tables, and code goes by the other components.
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
    private static final Pattern OF_A_SLICE = Pattern.compile(
            "(steady)()\\.(.+)|(part(?=\\.[\\w-]+\\.)|adapter|(?:turn|replica|stage)(?=\\.[1-9]\\d{0,8}\\.))\\.([^.]+)\\.(.+)");
    private static final Pattern OF_A_LATENCY =
            Pattern.compile("(\\w+)\\.(?:mean|(median)|p(100|\\d\\d?(?:\\.\\d+)?))");

    public static MetricSpec of(LatencyStatistic statistic) {
        return new MetricSpec(
                statistic.latency() + "." + statistic.statisticName(), "ms", false, null, null, statistic);
    }

    /** This is the one place where a name, as a file or a user gives it, is taken apart. */
    public static MetricSpec named(String name, String unit, boolean isHigherBetter) {
        Matcher sliced = OF_A_SLICE.matcher(name);
        if (sliced.matches()) {
            int first = sliced.group(1) != null ? 1 : 4;
            Slice slice = new Slice(
                    Slice.Kind.valueOf(sliced.group(first).toUpperCase(Locale.ROOT)), sliced.group(first + 1));
            return named(sliced.group(first + 2), unit, isHigherBetter).of(slice);
        }
        Matcher statistic = OF_A_LATENCY.matcher(name);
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

    /** The same metric, taken over only those requests. */
    public MetricSpec of(Slice requests) {
        return new MetricSpec(requests.prefix() + name, unit, isHigherBetter, requests, this, null);
    }

    /** The same metric with no slice at all. */
    public MetricSpec unsliced() {
        return withinSlice == null ? this : withinSlice.unsliced();
    }
}
