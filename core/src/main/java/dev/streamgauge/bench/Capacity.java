package dev.streamgauge.bench;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.judge.Sizing;
import dev.streamgauge.result.Metric;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Computes how many GPUs a demand needs, and what they cost. It uses only measured points that met the objectives, and assumes that N
 * replicas serve N times the traffic of one. Immutable.
 *
 * <pre>{@code
 * Capacity.of(results).slo(Latency.TTFT.percentile(99), 500).demand(100).gpuPrice(3.60).options();
 * }</pre>
 */
public final class Capacity extends SpecHolder<Sizing> {
    private static final double MAX_VALUE = 1e9;

    private Capacity(Sizing spec) {
        super(spec);
    }

    /** Each point stands for one replica at one load. */
    public static Capacity of(Results results) {
        return new Capacity(new Sizing(results.points(), Objectives.NONE, 0, false, null, 0, 0, 0));
    }

    /** The worst that a metric may be, in its unit. A point that lost requests or was overloaded never counts. */
    public Capacity slo(Metric metric, double worst) {
        return new Capacity(spec().withObjectives(spec().objectives().and(metric, worst)));
    }

    /** Sets the demand in requests a second, of the kind that was measured. */
    public Capacity demand(double requestsPerSecond) {
        return new Capacity(
                spec().withDemand(bounded("demand", requestsPerSecond)).withIsUsers(false));
    }

    /** Sets the demand in concurrent users. Only points with a concurrency limit and no rate can be sized for such a demand. */
    public Capacity users(int count) {
        return new Capacity(spec().withDemand(bounded("users", count)).withIsUsers(true));
    }

    /** The mean lengths of the demand's requests, in tokens. Points with shorter prompts or replies are then left out. */
    public Capacity demandLengths(double inputTokens, double outputTokens) {
        return new Capacity(spec().withDemandLengths(new Sizing.MeanLengths(
                bounded("the demand's input tokens", inputTokens),
                Checks.require(outputTokens >= 0, "the demand's output tokens", outputTokens, "0 or more"))));
    }

    /** What one GPU costs for an hour, in any currency. */
    public Capacity gpuPrice(double perHour) {
        return new Capacity(spec().withGpuPrice(bounded("gpuPrice", perHour)));
    }

    /** A replica's GPUs, for points that do not record them. */
    public Capacity gpus(int count) {
        return new Capacity(spec().withGpus(Checks.between("gpus", count, 1, 100_000)));
    }

    /** The share of each replica's measured load that is kept free, such as 0.2. The default is none. */
    public Capacity headroom(double share) {
        Checks.require(share >= 0 && share < 1, "headroom", share, "a share from 0 up to 1, such as 0.2");
        return new Capacity(spec().withHeadroom(share));
    }

    private static double bounded(String setting, double value) {
        return Checks.require(value > 0 && value <= MAX_VALUE, setting, value, "a number above 0, and up to a billion");
    }

    /**
     * Returns an option for each point that met the objectives, cheapest first.
     *
     * @throws IllegalStateException without a demand and a price
     * @throws IllegalArgumentException if there is no objective, here or stored with the results; if the points are of several workloads
     *     and the demand's lengths are not given; or if a point's count of GPUs is not known
     */
    public List<Option> options() {
        return spec().options();
    }

    /** One way to meet the demand. Streamgauge implements this. */
    public interface Option {
        /** What each replica is, and the load that it takes. */
        Point point();

        /** How many replicas the demand needs. */
        long replicas();

        /** Of all replicas together. */
        long gpus();

        /** Of all replicas together. */
        double costPerHour();

        /**
         * The whole GPU cost divided by the output tokens at the measured load. Input tokens have no price of their own. Empty if the
         * workload has no output.
         */
        OptionalDouble costPerMillionOutputTokens();
    }
}
