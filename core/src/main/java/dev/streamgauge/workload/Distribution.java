package dev.streamgauge.workload;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.plan.DistributionSpec;

/** How a count or a time varies from one draw to the next. Draws follow from the workload's seed. Immutable. */
public final class Distribution extends SpecHolder<DistributionSpec> {
    private Distribution(DistributionSpec spec) {
        super(spec);
    }

    /** Always this value. */
    public static Distribution constant(double value) {
        return new Distribution(DistributionSpec.constant(value));
    }

    /** Any value of the range, both ends included. */
    public static Distribution uniform(double minimum, double maximum) {
        return new Distribution(DistributionSpec.uniform(minimum, maximum));
    }

    /** Draws from an exponential distribution, which describes the gaps between independent events. */
    public static Distribution exponential(double mean) {
        return new Distribution(new DistributionSpec(DistributionSpec.Shape.EXPONENTIAL, mean, 0));
    }

    /** Draws from a normal distribution. A draw below the minimum that its setting allows is raised to that minimum. */
    public static Distribution normal(double mean, double standardDeviation) {
        return new Distribution(new DistributionSpec(DistributionSpec.Shape.NORMAL, mean, standardDeviation));
    }

    /**
     * Draws from a log-normal distribution, whose values are mostly small with a long tail. The arguments describe the
     * values themselves, not their logarithms.
     */
    public static Distribution logNormal(double mean, double standardDeviation) {
        return new Distribution(new DistributionSpec(DistributionSpec.Shape.LOGNORMAL, mean, standardDeviation));
    }

    @Override
    public String toString() {
        return spec().toString();
    }
}
