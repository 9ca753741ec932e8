package dev.streamgauge.internal.samples;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Latencies;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Latencies} as sorted values in nanoseconds, each with a count. It can therefore hold either exact
 * samples or the buckets of a histogram. It computes their mean, standard deviation and percentiles, and merges sets of
 * samples.
 */
public final class Samples implements Latencies {
    private final String name;
    private final long[] values;
    /** How many samples are at or below each value; null if each value is one sample. */
    private final long @Nullable [] cumulativeCounts;

    private final double sumNanos;

    private Samples(String name, long[] values, long @Nullable [] cumulativeCounts, double sumNanos) {
        this.name = name;
        this.values = values;
        this.cumulativeCounts = cumulativeCounts;
        this.sumNanos = sumNanos;
    }

    public static Samples of(String name, LongStream nanos) {
        long[] values = nanos.filter(value -> value != RequestRow.ABSENT).toArray();
        Arrays.sort(values);
        return ofSorted(name, values);
    }

    /** Takes over samples that are in rising order. */
    public static Samples ofSorted(String name, long[] values) {
        return new Samples(
                name, values, null, Arrays.stream(values).asDoubleStream().sum());
    }

    /** Makes samples from rounded values in rising order, their counts, and the exact sum of the original samples. */
    public static Samples counted(String name, long[] values, long[] counts, double sumNanos) {
        long[] cumulative = counts.clone();
        for (int i = 1; i < cumulative.length; i++) {
            cumulative[i] += cumulative[i - 1];
        }
        return new Samples(name, values, cumulative, sumNanos);
    }

    static Samples counted(String name, Histogram histogram, double sumNanos) {
        LongStream.Builder values = LongStream.builder();
        LongStream.Builder counts = LongStream.builder();
        for (HistogramIterationValue bucket : histogram.recordedValues()) {
            long edge = bucket.getValueIteratedTo();
            values.add(histogram.lowestEquivalentValue(edge) == 0 ? 0 : histogram.medianEquivalentValue(edge));
            counts.add(bucket.getCountAtValueIteratedTo());
        }
        return counted(name, values.build().toArray(), counts.build().toArray(), sumNanos);
    }

    public static Samples merge(String name, List<Samples> parts) {
        List<Samples> filled = parts.stream().filter(part -> !part.isEmpty()).toList();
        if (filled.size() == 1) {
            return filled.get(0);
        }
        if (filled.isEmpty()) {
            return ofSorted(name, new long[0]);
        }
        int half = filled.size() / 2;
        return merge(name, merge(name, filled.subList(0, half)), merge(name, filled.subList(half, filled.size())));
    }

    /** Equal values are joined only if either side has counts, so that exact samples stay one to a value. */
    private static Samples merge(String name, Samples first, Samples second) {
        boolean isCounted = first.cumulativeCounts != null || second.cumulativeCounts != null;
        long[] values = new long[first.values.length + second.values.length];
        long[] counts = new long[isCounted ? values.length : 0];
        int length = 0;
        for (int a = 0, b = 0; a + b < values.length; ) {
            boolean takesFirst =
                    b == second.values.length || (a < first.values.length && first.values[a] <= second.values[b]);
            Samples side = takesFirst ? first : second;
            int position = takesFirst ? a++ : b++;
            if (!isCounted || length == 0 || values[length - 1] != side.values[position]) {
                values[length++] = side.values[position];
            }
            if (isCounted) {
                counts[length - 1] += side.countAt(position);
            }
        }
        double sumNanos = first.sumNanos + second.sumNanos;
        return isCounted
                ? counted(name, Arrays.copyOf(values, length), Arrays.copyOf(counts, length), sumNanos)
                : new Samples(name, values, null, sumNanos);
    }

    public int distinctValues() {
        return values.length;
    }

    public long valueAt(int position) {
        return values[position];
    }

    public long countAt(int position) {
        return cumulativeCounts == null
                ? 1
                : cumulativeCounts[position] - (position == 0 ? 0 : cumulativeCounts[position - 1]);
    }

    public double sumNanos() {
        return sumNanos;
    }

    @Override
    public long count() {
        return cumulativeCounts == null || values.length == 0 ? values.length : cumulativeCounts[values.length - 1];
    }

    @Override
    public Duration mean() {
        return Duration.ofNanos(Math.round(sumNanos / requireSamples()));
    }

    @Override
    public Duration standardDeviation() {
        double mean = sumNanos / requireSamples();
        double squares = 0;
        for (int i = 0; i < values.length; i++) {
            squares += countAt(i) * Math.pow(values[i] - mean, 2);
        }
        return Duration.ofNanos(Math.round(Math.sqrt(squares / count())));
    }

    @Override
    public Duration percentile(double percent) {
        return at(Checks.statedPercentile(percent));
    }

    /** Returns any percentile from 0 to 100, for code that has worked the percentile out. */
    public Duration at(double percent) {
        Checks.percentile(percent);
        double rank = (requireSamples() - 1) * (percent / 100);
        long below = sample((long) Math.floor(rank));
        long above = sample((long) Math.ceil(rank));
        return Duration.ofNanos(below + Math.round((above - below) * (rank - Math.floor(rank))));
    }

    private long sample(long rank) {
        if (cumulativeCounts == null) {
            return values[(int) rank];
        }
        int found = Arrays.binarySearch(cumulativeCounts, rank + 1);
        return values[found >= 0 ? found : -found - 1];
    }

    private long requireSamples() {
        if (isEmpty()) {
            throw new NoSuchElementException(
                    "This run has no " + name + " samples; check isEmpty(), and see its findings");
        }
        return count();
    }

    @Override
    public String toString() {
        return isEmpty()
                ? name + ": no samples"
                : name + ": median " + Text.time(median().toNanos()) + ", p99 "
                        + Text.time(percentile(99).toNanos()) + ", " + Text.count(count(), "sample");
    }
}
