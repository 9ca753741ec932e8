package dev.streamgauge.internal.observer;

import dev.streamgauge.internal.measure.ClientScores;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Accumulates a run's one-second windows into the counters, gauges and histograms that {@link MetricsServer} serves.
 * Only one thread at a time may use it.
 */
final class MetricsPage {
    private static final String PREFIX = "streamgauge_";

    /** The histogram has four bounds for each power of ten, from a millisecond to 1,000 seconds. */
    private static final double[] BOUNDS_SECONDS = DoubleStream.concat(
                    IntStream.rangeClosed(-4, 1)
                            .boxed()
                            .flatMapToDouble(power -> IntStream.of(10, 20, 30, 50)
                                    .mapToDouble(digits ->
                                            BigDecimal.valueOf(digits, -power).doubleValue())),
                    DoubleStream.of(1000, Double.POSITIVE_INFINITY))
            .toArray();

    private final Map<String, Long> outcomes = new TreeMap<>(Map.of("success", 0L));
    private final List<Total> totals = List.of(
            new Total(
                    "output_tokens",
                    "Output tokens of successful requests, counted as each ends.",
                    RunResult::outputTokens),
            new Total(
                    "input_tokens",
                    "Input tokens of successful requests, counted as each ends.",
                    RunResult::inputTokens),
            new Total(
                    "client_loop_cpu_seconds",
                    "CPU time of an event loop, as the mean over the loops.",
                    score(ClientScores.LOOP_CPU_TIME)),
            new Total(
                    "client_loop_stalled_seconds",
                    "How long an event loop ran late, as the mean over the loops.",
                    score(ClientScores.LOOP_STALLED_TIME)),
            new Total(
                    "client_gc_pause_seconds",
                    "Pauses of the client for garbage collection.",
                    score(ClientScores.GC_PAUSE_TIME)));
    private final List<Buckets> latencies = List.of(
            new Buckets("ttft", "Time to first token.", Latency.TTFT),
            new Buckets("tpot", "Time per output token after the first.", Latency.TPOT),
            new Buckets("itl", "Gaps between token events.", Latency.ITL),
            new Buckets("e2el", "Time from the send to the last token.", Latency.E2EL),
            new Buckets("ttft_from_due", "Time to first token from when the request was due.", Latency.TTFT_FROM_DUE));
    private double inFlight;
    private boolean isSimulated;

    private static ToDoubleFunction<MeasuredRun> score(Metric metric) {
        return window -> window.data().observed().getOrDefault(metric, 0.0);
    }

    void add(MeasuredRun window) {
        outcomes.merge("success", (long) window.successful(), Long::sum);
        window.failures().forEach((kind, count) -> outcomes.merge(kind.name(), (long) count, Long::sum));
        totals.forEach(total -> total.value += total.count.applyAsDouble(window));
        latencies.forEach(buckets -> buckets.add((Samples) buckets.latency.of(window)));
        inFlight = score(ClientScores.IN_FLIGHT).applyAsDouble(window);
        isSimulated = window.has(Finding.Kind.SIMULATED);
    }

    MetricSnapshots snapshots() {
        List<MetricSnapshot> all = new ArrayList<>();
        CounterSnapshot.Builder requests = CounterSnapshot.builder()
                .name(PREFIX + "requests")
                .help("Requests that have ended, by success or the kind of failure.");
        outcomes.forEach((outcome, count) -> requests.dataPoint(
                point(count).labels(Labels.of("outcome", outcome)).build()));
        all.add(requests.build());
        all.add(gauge("requests_in_flight", "Requests that have been sent and have not ended.", inFlight));
        all.add(gauge(
                "simulated",
                "1 if the server is Streamgauge's simulator, and the figures are simulated.",
                isSimulated ? 1 : 0));
        totals.forEach(total -> all.add(CounterSnapshot.builder()
                .name(PREFIX + total.name)
                .help(total.help)
                .dataPoint(point(total.value).build())
                .build()));
        latencies.forEach(buckets -> all.add(buckets.snapshot()));
        return new MetricSnapshots(all);
    }

    private static CounterDataPointSnapshot.Builder point(double value) {
        return CounterDataPointSnapshot.builder().value(value);
    }

    private static GaugeSnapshot gauge(String name, String help, double value) {
        return GaugeSnapshot.builder()
                .name(PREFIX + name)
                .help(help)
                .dataPoint(GaugeDataPointSnapshot.builder().value(value).build())
                .build();
    }

    private static final class Total {
        final String name;
        final String help;
        final ToDoubleFunction<MeasuredRun> count;
        double value;

        Total(String name, String help, ToDoubleFunction<MeasuredRun> count) {
            this.name = name;
            this.help = help;
            this.count = count;
        }
    }

    private static final class Buckets {
        final String name;
        final String help;
        final Latency latency;
        final long[] counts = new long[BOUNDS_SECONDS.length];
        double sumSeconds;

        Buckets(String name, String help, Latency latency) {
            this.name = name;
            this.help = help;
            this.latency = latency;
        }

        void add(Samples samples) {
            int bucket = 0;
            for (int i = 0; i < samples.distinctValues(); i++) {
                while (samples.valueAt(i) / 1e9 > BOUNDS_SECONDS[bucket]) {
                    bucket++;
                }
                counts[bucket] += samples.countAt(i);
            }
            sumSeconds += samples.sumNanos() / 1e9;
        }

        HistogramSnapshot snapshot() {
            return HistogramSnapshot.builder()
                    .name(PREFIX + name + "_seconds")
                    .help(help)
                    .dataPoint(HistogramDataPointSnapshot.builder()
                            .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, counts))
                            .sum(sumSeconds)
                            .build())
                    .build();
        }
    }
}
