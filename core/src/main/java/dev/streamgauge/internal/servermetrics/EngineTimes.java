package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** Turns an engine's histograms into the mean time that a run's requests spent in its queue, in prefill, in decode and outside it. */
final class EngineTimes {
    /** A mean over nearly the same requests is nearly the same. */
    private static final double COUNT_TOLERANCE = 0.005;

    /** An engine may go on for a step after a reply's last text, so its times may be a little longer than the client's. */
    private static final double MAX_EXCESS_SHARE = 0.1;

    private static final double MAX_EXCESS_MILLIS = 5;

    private final CounterIncrease server;
    private final MeasuredRun run;
    private final Map<Metric, Double> figures = new LinkedHashMap<>();

    EngineTimes(CounterIncrease server, MeasuredRun run) {
        this.server = server;
        this.run = run;
    }

    /** Adds the figures to the result, or a note on why an engine that has such histograms gives none. */
    void report(Observer.Observation observation) {
        Optional<Double> timed = server.finishedRequests();
        if (timed.isEmpty() || run.e2el().isEmpty()) {
            return;
        }
        if (!isOfAllRequests(timed.get())) {
            observation.finding(notSplit("the server timed " + Text.count(Math.round(timed.get()), "request")
                    + " and this client timed " + Text.count(run.e2el().count())));
            return;
        }
        compute();
        double e2elMillis = run.e2el().mean().toNanos() / 1e6;
        if (figures.getOrDefault(Metric.TIME_OUTSIDE_ENGINE, 0.0)
                < -MAX_EXCESS_SHARE * e2elMillis - MAX_EXCESS_MILLIS) {
            observation.finding(notSplit("the server's requests took longer than this client's did"));
        } else {
            figures.forEach(observation::score);
        }
    }

    private static Finding notSplit(String why) {
        return Finding.note(
                Finding.Kind.SERVER_METRICS,
                "The latencies are not split into queue, prefill and decode, because " + why + ".");
    }

    private void compute() {
        Optional<Double> queue = meanMillis(ServerMetric.QUEUE_TIME);
        Optional<Double> ttft = meanMillis(ServerMetric.TTFT);
        Optional<Double> e2el = meanMillis(ServerMetric.E2EL);
        // SGLang times neither phase, so its prefill is whatever is not queue before the first token.
        Optional<Double> prefill =
                meanMillis(ServerMetric.PREFILL_TIME).or(() -> combined(ttft, queue, (a, b) -> Math.max(0, a - b)));
        Optional<Double> decode =
                meanMillis(ServerMetric.DECODE_TIME).or(() -> combined(e2el, ttft, (a, b) -> Math.max(0, a - b)));
        Optional<Double> toFirstToken = ttft.or(() -> combined(queue, prefill, Double::sum));
        Optional<Double> toLastToken = e2el.or(() -> combined(toFirstToken, decode, Double::sum));

        queue.ifPresent(millis -> figures.put(Metric.QUEUE_TIME, millis));
        prefill.ifPresent(millis -> figures.put(Metric.PREFILL_TIME, millis));
        decode.ifPresent(millis -> figures.put(Metric.DECODE_TIME, millis));
        // If the first tokens were not streamed, the client's TTFT holds decoding too.
        if (isOfAllRequests((double) run.ttft().count()) && !run.has(Finding.Kind.HIDDEN_REASONING)) {
            toFirstToken.ifPresent(millis ->
                    figures.put(Metric.TTFT_OUTSIDE_ENGINE, run.ttft().mean().toNanos() / 1e6 - millis));
        }
        toLastToken.ifPresent(millis ->
                figures.put(Metric.TIME_OUTSIDE_ENGINE, run.e2el().mean().toNanos() / 1e6 - millis));
        // By Little's law, the mean number of running requests is their total running time over the duration.
        combined(prefill, decode, Double::sum)
                .ifPresent(millis -> figures.put(Metric.BATCH_SIZE, millis / 1000 * run.requestThroughput()));
    }

    private static Optional<Double> combined(
            Optional<Double> first, Optional<Double> second, BinaryOperator<Double> operation) {
        return first.flatMap(a -> second.map(b -> operation.apply(a, b)));
    }

    /** Returns a histogram's mean, if it holds the same requests as the client's latencies do. */
    private Optional<Double> meanMillis(ServerMetric histogram) {
        return server.of(Series.countOf(histogram))
                .filter(this::isOfAllRequests)
                .flatMap(count -> server.meanMillis(histogram));
    }

    private boolean isOfAllRequests(double count) {
        return Math.abs(count - (double) run.e2el().count())
                <= COUNT_TOLERANCE * (double) run.e2el().count();
    }
}
