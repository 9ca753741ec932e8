package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.PrimitiveIterator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.rng.sampling.distribution.AhrensDieterMarsagliaTsangGammaSampler;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.jspecify.annotations.Nullable;

/**
 * Computes when each request of a run is due, and implements the public {@code Rate}. It also reads and writes a
 * workload's rate settings, and refuses those that contradict each other. {@code start} and {@code end} are in requests
 * per second.
 */
public record Arrivals(Shape shape, double start, double end, double burstiness, List<Stage> stages) {
    public static final Arrivals UNLIMITED =
            new Arrivals(Shape.UNLIMITED, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, 1);

    /** Requests are due at a trace's own times. The trace's rate is not known in advance, so the client prepares for 256 a second. */
    public static final Arrivals RECORDED = new Arrivals(Shape.RECORDED, 256, 256, 1);

    /** Up to this many gaps are scaled together to fill their planned duration. Summing more gaps would delay the start of the run. */
    private static final int MAX_SCALED_AT_ONCE = 1 << 22;

    private static final int GAPS_PER_BLOCK = 4096;

    /** How the rate changes over a run. */
    public enum Shape {
        UNLIMITED,
        STEADY,
        LINEAR,
        EXPONENTIAL,
        RECORDED,
        STAGED
    }

    public Arrivals(Shape shape, double start, double end, double burstiness) {
        this(shape, start, end, burstiness, List.of());
    }

    /** Reads the settings of {@link WorkloadSettings#RATE}, and refuses those that contradict each other. */
    public static Arrivals of(Settings settings) {
        double rate = settings.get(REQUEST_RATE);
        double burstiness = settings.get(BURSTINESS);
        if (settings.get(SELF_TIMED)) {
            return RECORDED;
        }
        if (settings.has(STAGES)) {
            if (settings.has(RAMP) || Double.isFinite(rate)) {
                throw SettingException.about(
                        STAGES, "sets the rate, so leave out " + REQUEST_RATE.flag() + " and " + RAMP.flag());
            }
            List<Stage> stages = settings.get(STAGES);
            double highest = stages.stream()
                    .mapToDouble(stage -> Math.max(stage.start(), stage.end()))
                    .reduce(0, Math::max);
            return new Arrivals(Shape.STAGED, stages.get(0).start(), highest, burstiness, stages);
        }
        if (settings.has(RAMP) || settings.has(RAMP_START) || settings.has(RAMP_END)) {
            return rampOf(settings, burstiness);
        }
        return Double.isFinite(rate) ? new Arrivals(Shape.STEADY, rate, rate, burstiness) : UNLIMITED;
    }

    private static Arrivals rampOf(Settings settings, double burstiness) {
        if (!settings.has(RAMP)) {
            throw SettingException.about(
                    settings.has(RAMP_START) ? RAMP_START : RAMP_END,
                    "needs " + RAMP.flag() + " linear or exponential");
        }
        if (!settings.has(RAMP_START) || !settings.has(RAMP_END)) {
            throw SettingException.about(RAMP, "needs both " + RAMP_START.flag() + " and " + RAMP_END.flag());
        }
        if (Double.isFinite(settings.get(REQUEST_RATE))) {
            throw SettingException.about(REQUEST_RATE, "cannot go with a ramp, which sets its own rate; leave it out");
        }
        Shape shape = settings.get(RAMP).equals("linear") ? Shape.LINEAR : Shape.EXPONENTIAL;
        return new Arrivals(shape, settings.get(RAMP_START), settings.get(RAMP_END), burstiness);
    }

    /** The fewest settings that {@link #of} reads as these arrivals. */
    public Settings settings() {
        Settings base = isDrawn() ? Settings.of(BURSTINESS, burstiness) : Settings.NONE;
        return switch (shape) {
            case UNLIMITED -> base;
            case RECORDED -> base.with(SELF_TIMED, true);
            case STEADY -> base.with(REQUEST_RATE, start);
            case STAGED -> base.with(STAGES, stages);
            case LINEAR, EXPONENTIAL ->
                base.with(RAMP, shape.name().toLowerCase(Locale.ROOT))
                        .with(RAMP_START, start)
                        .with(RAMP_END, end);
        };
    }

    /** Appends a stage at this rate, which must have the burstiness of the earlier stages. The result's {@code end} is the highest rate. */
    public Arrivals then(Duration length, Arrivals rate) {
        Checks.require(rate.isDrawn(), "a stage's rate", rate, "a number of requests a second, or a ramp");
        Checks.require(
                stages.isEmpty() || rate.burstiness == burstiness,
                "a stage's rate",
                rate,
                "the burstiness of the stages before it");
        Stage stage = new Stage(length, rate.start, rate.end, rate.shape == Shape.EXPONENTIAL);
        return of(Settings.of(STAGES, Copies.plus(stages, stage)).with(BURSTINESS, rate.burstiness));
    }

    public Duration lengthOfStages() {
        return stages.stream().map(Stage::length).reduce(Duration.ZERO, Duration::plus);
    }

    public boolean isPaced() {
        return shape != Shape.UNLIMITED;
    }

    /** Whether this class generates the due times, for which it needs the number of requests. */
    public boolean isDrawn() {
        return isPaced() && shape != Shape.RECORDED;
    }

    /** The rate for one request of a run. */
    public double rateAt(int index, int count) {
        double progress = index / (double) Math.max(1, count - 1);
        return switch (shape) {
            case UNLIMITED, STEADY, RECORDED, STAGED -> start;
            case LINEAR -> start + (end - start) * progress;
            case EXPONENTIAL -> start * Math.pow(end / start, progress);
        };
    }

    /** How many requests fill a duration. */
    public int countIn(Duration duration) {
        if (shape == Shape.STAGED) {
            return (int) Math.min(
                    Integer.MAX_VALUE, stages.stream().mapToLong(Stage::count).sum());
        }
        double meanGapSeconds;
        if (start == end) {
            meanGapSeconds = 1 / start;
        } else if (shape == Shape.LINEAR) {
            meanGapSeconds = Math.log(end / start) / (end - start);
        } else {
            meanGapSeconds = (1 / start - 1 / end) / Math.log(end / start);
        }
        return (int) (duration.toNanos() / 1e9 / meanGapSeconds + 1e-6);
    }

    /** Returns when each request is due, in nanoseconds from the origin. The times are generated lazily, so the count may be huge. */
    public PrimitiveIterator.OfLong dueNanos(int count, long seed, @Nullable Duration duration) {
        if (shape == Shape.STAGED) {
            return dueNanosInStages(seed);
        }
        double plannedSeconds = plannedSeconds(count, duration);
        if (plannedSeconds > 0 && count > MAX_SCALED_AT_ONCE) {
            return dueNanosInBlocks(count, seed);
        }
        double scale =
                plannedSeconds > 0 ? plannedSeconds / gapSeconds(count, seed).sum() : 1;
        // Extreme burstiness can make every gap zero; then all arrive together at the end.
        boolean allZero = Double.isInfinite(scale);
        PrimitiveIterator.OfDouble gaps = gapSeconds(count, seed).iterator();
        return new PrimitiveIterator.OfLong() {
            private double seconds;

            @Override
            public boolean hasNext() {
                return gaps.hasNext();
            }

            @Override
            public long nextLong() {
                seconds += gaps.nextDouble();
                return Math.min(Long.MAX_VALUE / 4, Math.round((allZero ? plannedSeconds : seconds * scale) * 1e9));
            }
        };
    }

    /** Returns the time that the gaps are scaled to fill, or 0 to leave them as drawn. */
    private double plannedSeconds(int count, @Nullable Duration duration) {
        if (shape == Shape.STEADY) {
            return count / start;
        }
        // A ramp is left as drawn, as in vLLM, unless it has a duration to fill.
        return duration != null && count == countIn(duration) ? duration.toNanos() / 1e9 : 0;
    }

    /** Each stage draws its times at a steady rate, and {@link Stage#nanosFor} then maps them onto the stage's ramp. */
    private PrimitiveIterator.OfLong dueNanosInStages(long seed) {
        return new PrimitiveIterator.OfLong() {
            private PrimitiveIterator.OfLong steadyTimes = LongStream.empty().iterator();
            private int stagesStarted;
            private long startNanos;

            @Override
            public boolean hasNext() {
                return steadyTimes.hasNext() || stagesStarted < stages.size();
            }

            @Override
            public long nextLong() {
                if (!steadyTimes.hasNext()) {
                    if (stagesStarted > 0) {
                        startNanos += stages.get(stagesStarted - 1).length().toNanos();
                    }
                    Stage next = stages.get(stagesStarted++);
                    double rate = next.count() * 1e9 / next.length().toNanos();
                    steadyTimes = new Arrivals(Shape.STEADY, rate, rate, burstiness)
                            .dueNanos(next.count(), seed + stagesStarted, null);
                }
                Stage stage = stages.get(stagesStarted - 1);
                return startNanos
                        + stage.nanosFor(
                                steadyTimes.nextLong() / (double) stage.length().toNanos());
            }
        };
    }

    /** Scales each block of gaps to its own planned duration when the block is reached. */
    private PrimitiveIterator.OfLong dueNanosInBlocks(int count, long seed) {
        PrimitiveIterator.OfDouble gaps = gapSeconds(count, seed).iterator();
        double[] block = new double[GAPS_PER_BLOCK];
        return new PrimitiveIterator.OfLong() {
            private int index;
            private double seconds;

            @Override
            public boolean hasNext() {
                return index < count;
            }

            @Override
            public long nextLong() {
                if (index % GAPS_PER_BLOCK == 0) {
                    drawBlock(Math.min(GAPS_PER_BLOCK, count - index));
                }
                seconds += block[index++ % GAPS_PER_BLOCK];
                return Math.min(Long.MAX_VALUE / 4, Math.round(seconds * 1e9));
            }

            private void drawBlock(int size) {
                double planned = 0;
                double drawn = 0;
                for (int i = 0; i < size; i++) {
                    block[i] = gaps.nextDouble();
                    drawn += block[i];
                    planned += 1 / rateAt(index + i, count);
                }
                if (drawn > 0) {
                    for (int i = 0; i < size; i++) {
                        block[i] = block[i] / drawn * planned;
                    }
                } else {
                    // Every gap is zero, so the last one takes the whole planned time.
                    Arrays.fill(block, 0);
                    block[size - 1] = planned;
                }
            }
        };
    }

    private DoubleStream gapSeconds(int count, long seed) {
        ContinuousSampler unitGaps = Double.isInfinite(burstiness)
                ? () -> 1
                : AhrensDieterMarsagliaTsangGammaSampler.of(Seeds.generator(seed), burstiness, 1 / burstiness);
        return IntStream.range(0, count).mapToDouble(index -> unitGaps.sample() / rateAt(index, count));
    }

    private String describeGaps() {
        if (Double.isInfinite(burstiness)) {
            return "constant";
        }
        return burstiness == 1 ? "Poisson" : "burstiness " + Text.plain(burstiness);
    }

    @Override
    public String toString() {
        String gaps = describeGaps();
        return switch (shape) {
            case UNLIMITED -> "unlimited";
            case RECORDED -> "as recorded";
            case STAGED -> "in stages, " + gaps;
            case STEADY -> Text.plain(start) + "/s, " + gaps;
            case LINEAR, EXPONENTIAL ->
                shape.name().toLowerCase(Locale.ROOT) + " ramp from " + Text.plain(start) + "/s to " + Text.plain(end)
                        + "/s, " + gaps;
        };
    }
}
