package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import dev.streamgauge.internal.setting.ValueTypes;
import java.util.Locale;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;

/**
 * Parses and samples the public {@code Distribution}. For a uniform distribution, {@code first} and {@code second} are the minimum and the
 * maximum. Otherwise {@code first} is the mean, and {@code second} is the standard deviation if the shape takes one.
 */
public record DistributionSpec(Shape shape, double first, double second) {
    public enum Shape {
        CONSTANT,
        UNIFORM,
        EXPONENTIAL,
        NORMAL,
        LOGNORMAL
    }

    static final ValueType<DistributionSpec> TYPE =
            ValueTypes.single("DIST", DistributionSpec::parse, DistributionSpec::written);

    public DistributionSpec {
        if (shape == Shape.CONSTANT || shape == Shape.UNIFORM) {
            requireAtLeast(shape == Shape.CONSTANT ? "the value" : "the minimum", first, 0);
        } else {
            Checks.positive("the mean", first);
        }
        requireAtLeast(
                shape == Shape.UNIFORM ? "the maximum" : "the standard deviation",
                second,
                shape == Shape.UNIFORM ? first : 0);
    }

    private static void requireAtLeast(String name, double value, double minimum) {
        Checks.require(
                value >= minimum && Double.isFinite(value), name, value, "a finite number from " + Text.plain(minimum));
    }

    public static DistributionSpec constant(double value) {
        return new DistributionSpec(Shape.CONSTANT, value, 0);
    }

    /** A range of one value is a constant, so that the two make equal plans. */
    public static DistributionSpec uniform(double minimum, double maximum) {
        return minimum == maximum ? constant(minimum) : new DistributionSpec(Shape.UNIFORM, minimum, maximum);
    }

    /** The type of a distribution of counts, whose parameters must lie between these bounds. */
    static ValueType<DistributionSpec> counts(int minimum, int maximum) {
        return TYPE.checkedBy((name, distribution) -> Checks.require(
                distribution.first >= minimum && Math.max(distribution.first, distribution.second) <= maximum,
                name,
                distribution,
                minimum + " to " + maximum));
    }

    private static DistributionSpec parse(String name, String text) {
        String[] words = text.strip()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^(.*)\\.\\.", "uniform:$1:")
                .split("\\s*:\\s*", -1);
        String form = words.length == 1 ? "constant/1" : words[0] + "/" + (words.length - 1);
        if (!form.matches("(constant|exponential)/1|(uniform|normal|lognormal)/2")
                || !words[words.length - 1].matches("[-+.\\de]+")) {
            throw SettingValues.bad(
                    name, text, "use a number, MIN..MAX, exponential:MEAN, normal:MEAN:SD or lognormal:MEAN:SD");
        }
        Shape shape = Shape.valueOf(form.substring(0, form.indexOf('/')).toUpperCase(Locale.ROOT));
        double first = SettingValues.number(name, words[Math.min(1, words.length - 1)]);
        double second = words.length == 3 ? SettingValues.number(name, words[2]) : 0;
        return SettingValues.named(
                name,
                () -> shape == Shape.UNIFORM ? uniform(first, second) : new DistributionSpec(shape, first, second));
    }

    private Object written() {
        return shape == Shape.CONSTANT && first == (long) first ? (Object) (long) first : toString();
    }

    /** Whether every draw lies between {@link #first} and {@link #highest}. */
    public boolean isBounded() {
        return shape == Shape.CONSTANT || shape == Shape.UNIFORM;
    }

    /** The highest draw of a distribution that is bounded, and the mean of any other. */
    public double highest() {
        return shape == Shape.UNIFORM ? second : first;
    }

    /** Draws a value, which is never negative. */
    public double draw(UniformRandomProvider random) {
        return switch (shape) {
            case CONSTANT -> first;
            case UNIFORM -> first + (second - first) * random.nextDouble();
            case EXPONENTIAL -> first * ZigguratSampler.Exponential.of(random).sample();
            case NORMAL -> Math.max(0, first + second * gaussian(random));
            case LOGNORMAL -> {
                double variance = Math.log1p(second * second / (first * first));
                yield first * Math.exp(Math.sqrt(variance) * gaussian(random) - variance / 2);
            }
        };
    }

    /** Draws a whole number from 1 to the limit. */
    public int drawCount(UniformRandomProvider random, int limit) {
        return Math.max(1, drawWhole(random, limit));
    }

    /** Draws a whole number from 0 to the limit. The ends of a uniform range are as likely as any other number in it. */
    public int drawWhole(UniformRandomProvider random, int limit) {
        double value = shape == Shape.UNIFORM ? first - 0.5 + (second - first + 1) * random.nextDouble() : draw(random);
        return (int) Math.min(limit, Math.round(value));
    }

    private static double gaussian(UniformRandomProvider random) {
        return ZigguratSampler.NormalizedGaussian.of(random).sample();
    }

    /** Returns the distribution in the syntax of the command line. */
    @Override
    public String toString() {
        String named = shape.name().toLowerCase(Locale.ROOT) + ":" + Text.plain(first);
        return switch (shape) {
            case CONSTANT -> Text.plain(first);
            case UNIFORM -> Text.plain(first) + ".." + Text.plain(second);
            case EXPONENTIAL -> named;
            default -> named + ":" + Text.plain(second);
        };
    }
}
