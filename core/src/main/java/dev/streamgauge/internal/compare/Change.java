package dev.streamgauge.internal.compare;

import dev.streamgauge.internal.Text;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * Computes the change from one figure to another, with its 95% interval, the confidence that a loss exceeds an
 * allowance, and how much more measuring would decide that. It is Welch's test on the logarithm of their ratio, or on
 * their difference if one of them is not above zero. Changes are shares of the first figure, which must not be zero.
 */
public record Change(FigureWithError before, FigureWithError after) {
    /** A change of exactly the allowed share is within it. */
    private static final double ROUNDING = 1e-12;

    /** Up to this width an interval is so nearly symmetric that it is shown as plus or minus. */
    private static final double MAX_SYMMETRIC_ERROR = 0.05;

    public static Change between(Mean before, Mean after) {
        return new Change(FigureWithError.of(before), FigureWithError.of(after));
    }

    /** Compares two measurements of one thing, so that a side with a single run is taken to be as noisy as the other. */
    public static Change ofRepeated(FigureWithError before, FigureWithError after) {
        if (before.basis() == FigureWithError.Basis.QUESTIONS && after.basis() == FigureWithError.Basis.QUESTIONS) {
            // Both sides answer the same questions, so only the answers that changed are noise. One more is allowed
            // for.
            double changed = Math.abs(after.value() - before.value()) + 1.0 / after.runs();
            return new Change(
                    FigureWithError.exact(before.value()),
                    new FigureWithError(
                            after.value(),
                            Math.sqrt(changed / after.runs()),
                            after.degreesOfFreedom(),
                            after.runs(),
                            after.basis()));
        }
        return new Change(before.withNoiseOf(after), after.withNoiseOf(before));
    }

    public double share() {
        return (after.value() - before.value()) / Math.abs(before.value());
    }

    /** Returns the share by which the figure got worse, which is negative for a gain. */
    public double loss(boolean isHigherBetter) {
        return isHigherBetter ? -share() : share();
    }

    public boolean hasInterval() {
        return before.basis() != FigureWithError.Basis.NONE || after.basis() != FigureWithError.Basis.NONE;
    }

    /** Returns the lower end of the 95% interval. */
    public double lowerBound() {
        return shareAt(scaled(share()) - Mean.criticalT(degreesOfFreedom()) * standardError());
    }

    public double upperBound() {
        return shareAt(scaled(share()) + Mean.criticalT(degreesOfFreedom()) * standardError());
    }

    /** Returns the two-sided p-value of there being no change. */
    public double pValue() {
        double confidence = confidenceOfLossBeyond(0, false);
        return share() == 0 ? 1 : 2 * Math.min(confidence, 1 - confidence);
    }

    /** Returns the confidence, from 0 to 1, that the true loss is more than the allowed share. */
    public double confidenceOfLossBeyond(double allowed, boolean isHigherBetter) {
        if (standardError() == 0) {
            return loss(isHigherBetter) > allowed + ROUNDING ? 1 : 0;
        }
        return TDistribution.of(degreesOfFreedom())
                .cumulativeProbability(excess(allowed, isHigherBetter) / standardError());
    }

    /** Returns by what factor the measurements must grow to tell the loss from the allowed share, if the figures stay as they are. */
    public double growthToDecide(double allowed, boolean isHigherBetter) {
        return Math.max(1.3, Math.pow(2.3 * standardError() / excess(allowed, isHigherBetter), 2));
    }

    private double excess(double allowed, boolean isHigherBetter) {
        return isHigherBetter ? scaled(-allowed) - scaled(share()) : scaled(share()) - scaled(allowed);
    }

    private boolean isLogarithmic() {
        return before.value() > 0 && after.value() > 0;
    }

    private double scaled(double share) {
        return isLogarithmic() ? Math.log1p(share) : share;
    }

    private double shareAt(double scaled) {
        return isLogarithmic() ? Math.expm1(scaled) : scaled;
    }

    private double varianceOf(FigureWithError side) {
        return Math.pow(side.standardError() / (isLogarithmic() ? side : before).value(), 2);
    }

    private double standardError() {
        return Math.sqrt(varianceOf(before) + varianceOf(after));
    }

    private double degreesOfFreedom() {
        double divisor = Math.pow(varianceOf(before), 2) / before.degreesOfFreedom()
                + Math.pow(varianceOf(after), 2) / after.degreesOfFreedom();
        return divisor == 0 ? 1 : Math.pow(standardError(), 4) / divisor;
    }

    /** Returns text such as "+3.1% +/- 0.8%" or "+350.0% [+206.2% to +561.4%]". */
    @Override
    public String toString() {
        if (!hasInterval()) {
            return Text.change(share());
        }
        double above = upperBound() - share();
        return Text.change(share())
                + (above <= MAX_SYMMETRIC_ERROR
                        ? " +/- " + Text.decimals(100 * above, 1) + "%"
                        : " [" + Text.change(lowerBound()) + " to " + Text.change(upperBound()) + "]");
    }
}
