package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.metric.SampledMetric;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Implements {@link Scores} for a measured run. It computes and lists the main figures of the run and of its parts,
 * replicas, adapters, stages and steady state, followed by those that observers added. Other percentiles and slices are
 * computed on request.
 */
final class RunScores implements Scores {

    private final RunResult run;
    private final Scores listed;

    RunScores(RunResult run, Scores listed) {
        this.run = run;
        this.listed = listed;
    }

    RunScores(
            RunResult run, TurnFigures turns, boolean isWhole, Map<Metric, Double> own, Map<Metric, Double> observed) {
        this.run = run;
        Map<Metric, Double> figures = new LinkedHashMap<>();
        if (!run.requests().isEmpty()) {
            figures.put(Metric.REQUEST_THROUGHPUT, run.requestThroughput());
            figures.put(Metric.OUTPUT_THROUGHPUT, run.outputThroughput());
            figures.put(Metric.TOTAL_THROUGHPUT, run.totalThroughput());
            figures.put(Metric.FAILURE_RATE, run.failureRate());
            figures.put(Metric.SUCCESSFUL_REQUESTS, (double) run.successful());
            figures.put(Metric.FAILED_REQUESTS, (double) run.failed());
            figures.put(Metric.INPUT_TOKENS, (double) run.inputTokens());
            figures.put(Metric.OUTPUT_TOKENS, (double) run.outputTokens());
            figures.put(Metric.DURATION, run.duration().toNanos() / 1e9);
        }
        figures.putAll(own);
        if (OptionalFigures.isPooling(run)) {
            figures.keySet().removeAll(Set.of(Metric.OUTPUT_THROUGHPUT, Metric.OUTPUT_TOKENS));
        }

        if (!run.tpot().isEmpty() && !run.tpot().median().isZero()) {
            figures.put(Metric.TOKENS_PER_USER, 1e9 / run.tpot().median().toNanos());
        }
        // A launcher sets the GPU count, or the user states it for an existing server.
        String gpus = run.metadata().getOrDefault("server.gpus", "");
        if (gpus.matches("[1-9]\\d{0,8}") && !run.requests().isEmpty()) {
            figures.put(Metric.TOKENS_PER_GPU, run.totalThroughput() / Integer.parseInt(gpus));
        }
        // Without reasoning, the time to the first answer would only repeat the TTFT.
        LatencyStatistic.LATENCIES.stream()
                .filter(latency -> !latency.equals(Latency.TIME_TO_FIRST_ANSWER) || OptionalFigures.hasReasoning(run))
                .flatMap(latency -> Stream.of(latency.mean(), latency.median(), latency.percentile(99)))
                .forEach(metric -> latency(metric).ifPresent(millis -> figures.put(metric, millis)));
        if (!turns.conversations().isEmpty()) {
            figures.put(
                    Metric.CONVERSATION_THROUGHPUT,
                    turns.completed() * 1e9 / Math.max(1, run.duration().toNanos()));
            figures.put(Metric.UNSENT_TURNS, (double) turns.unsentTurns());
        }
        turns.hitRate().ifPresent(share -> figures.put(Metric.CACHE_HIT_RATE, share));
        turns.idealHitRate().ifPresent(share -> figures.put(Metric.IDEAL_CACHE_HIT_RATE, share));
        for (String part : run.parts()) {
            Scores ofPart = run.part(part).scores();
            ofPart.metrics()
                    .forEach(metric ->
                            figures.put(metric.ofPart(part), ofPart.get(metric).orElseThrow()));
        }
        if (isWhole) {
            for (Slice slice : listedSlices(run)) {
                Scores within = slice.in(run).orElseThrow().scores();
                for (Metric metric : slice.equals(Slice.STEADY)
                        ? BreakdownTables.LISTED_FOR_STEADY_STATE
                        : BreakdownTables.LISTED_FOR_A_TARGET) {
                    within.get(metric).ifPresent(value -> figures.put(Metrics.of(slice, metric), value));
                }
            }
        }
        figures.putAll(observed);
        this.listed = new ListedScores(figures);
    }

    /** Returns a slice for each replica, each adapter, the steady state and each stage. */
    private static List<Slice> listedSlices(RunResult run) {
        List<Slice> slices = new ArrayList<>();
        OptionalFigures.replicas(run).forEach(replica -> slices.add(Slice.numbered(Slice.Kind.REPLICA, replica)));
        OptionalFigures.adapters(run).forEach(adapter -> slices.add(new Slice(Slice.Kind.ADAPTER, adapter)));
        run.steady().ifPresent(steady -> slices.add(Slice.STEADY));
        IntStream.rangeClosed(1, run.stages().size())
                .forEach(stage -> slices.add(Slice.numbered(Slice.Kind.STAGE, stage)));
        return slices;
    }

    @Override
    public OptionalDouble get(Metric metric) {
        if (listed.metrics().contains(metric)) {
            return listed.get(metric);
        }
        // Throttling is listed only if it happened, but an objective on it needs a value from every run.
        if (metric.equals(Metric.THROTTLED) && (run.successful() > 0 || run.failed() > 0)) {
            return OptionalDouble.of(0);
        }
        if (SampledMetric.isCompanion(metric)) {
            return OptionalDouble.empty();
        }
        return Metrics.sliceOf(metric)
                .flatMap(slice -> slice.in(run))
                .map(sliced -> sliced.scores().get(Metrics.withinSlice(metric)))
                .orElseGet(() -> latency(metric));
    }

    private OptionalDouble latency(Metric metric) {
        return Metrics.statisticOf(metric).map(it -> it.millisIn(run)).orElse(OptionalDouble.empty());
    }

    @Override
    public Set<Metric> metrics() {
        return listed.metrics();
    }

    @Override
    public String toString() {
        return listed.toString();
    }
}
