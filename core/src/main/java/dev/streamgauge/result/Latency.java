package dev.streamgauge.result;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.MetricSpec;
import java.util.OptionalDouble;
import java.util.function.Function;

/** One of a run's latencies, from which metrics in milliseconds are made: {@code Latency.TTFT.percentile(99)}. */
public final class Latency {
    /** Time to first token; see {@link RunResult#ttft}. */
    public static final Latency TTFT = new Latency("ttft", RunResult::ttft);
    /** Time per output token; see {@link RunResult#tpot}. */
    public static final Latency TPOT = new Latency("tpot", RunResult::tpot);
    /** Inter-token latency; see {@link RunResult#itl}. */
    public static final Latency ITL = new Latency("itl", RunResult::itl);
    /** End-to-end latency; see {@link RunResult#e2el}. */
    public static final Latency E2EL = new Latency("e2el", RunResult::e2el);
    /** TTFT with the wait before the send; only at a finite rate. */
    public static final Latency TTFT_FROM_DUE = new Latency("ttftFromDue", RunResult::ttftFromDue);
    /** E2EL with the wait before the send; only at a finite rate. */
    public static final Latency E2EL_FROM_DUE = new Latency("e2elFromDue", RunResult::e2elFromDue);

    /** The time to the first output that is not reasoning; see {@link RunResult#timeToFirstAnswer}. */
    public static final Latency TIME_TO_FIRST_ANSWER = new Latency("timeToFirstAnswer", RunResult::timeToFirstAnswer);

    /** The time that a whole conversation takes; see {@link RunResult#conversationTime}. */
    public static final Latency CONVERSATION = new Latency("conversation", RunResult::conversationTime);

    private final String name;
    private final Function<RunResult, Latencies> samples;

    private Latency(String name, Function<RunResult, Latencies> samples) {
        this.name = name;
        this.samples = samples;
    }

    /** That run's samples of this latency. */
    public Latencies of(RunResult result) {
        return samples.apply(result);
    }

    /** Named like {@code ttft.mean}. */
    public Metric mean() {
        return new Metric(MetricSpec.of(new LatencyStatistic(this, OptionalDouble.empty())));
    }

    /** The same metric as {@code percentile(50)}. */
    public Metric median() {
        return percentile(50);
    }

    /** The metric for this percentile, which is 0 or from 1 to 100, named like {@code ttft.p99}. A share such as 0.99 is refused. */
    public Metric percentile(double percent) {
        return new Metric(
                MetricSpec.of(new LatencyStatistic(this, OptionalDouble.of(Checks.statedPercentile(percent)))));
    }

    @Override
    public String toString() {
        return name;
    }
}
