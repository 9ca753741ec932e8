package dev.streamgauge.internal.judge;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.measure.PercentileRule;
import dev.streamgauge.result.Metric;
import java.util.Locale;
import java.util.Optional;

/** One limit on a metric, held against one point. */
public record LimitCheck(Metric metric, Relation relation, double limit, Point point) {
    /** Where the figure must lie with respect to the limit. */
    public enum Relation {
        AT_LEAST,
        AT_MOST,
        BELOW;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** The check of an objective, whose relation follows from the direction in which the metric is better. */
    public static LimitCheck of(Metric metric, double worst, Point point) {
        return new LimitCheck(metric, metric.isHigherBetter() ? Relation.AT_LEAST : Relation.AT_MOST, worst, point);
    }

    /** It goes by the figure alone, which must exist. {@link #tooFewSamples} says whether that figure can be trusted. */
    public boolean isMet() {
        double figure = figure();
        return switch (relation) {
            case AT_LEAST -> figure >= limit;
            case AT_MOST -> figure <= limit;
            case BELOW -> figure < limit;
        };
    }

    /** The figure as a multiple of its limit, such that more than 1 is a miss. */
    public double ratioToLimit() {
        return relation == Relation.AT_LEAST ? limit / figure() : figure() / limit;
    }

    private double figure() {
        return point.estimate(metric).map(Estimate::mean).orElse(Double.NaN);
    }

    /** Present if the limit is on a percentile and is met, but by too few samples to be sure of it. */
    public Optional<PercentileRule.SampleCount> tooFewSamples() {
        if (!isMet()) {
            return Optional.empty();
        }
        return PercentileRule.of(PointData.runsOf(point).toList(), metric, limit)
                .filter(samples -> !samples.isEnough());
    }

    @Override
    public String toString() {
        return metric + " " + relation + " " + Text.plain(limit) + ": "
                + point.estimate(metric).map(Estimate::toString).orElse("it has no such figure")
                + tooFewSamples().map(samples -> "; " + samples).orElse("");
    }
}
