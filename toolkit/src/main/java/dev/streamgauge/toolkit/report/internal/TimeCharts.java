package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.TimelineSecond;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Kind;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Chart.Series;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The charts of a point's first run over time. Each mark is of a step of whole seconds, so a day has no more marks than an hour. */
final class TimeCharts {
    private static final int MAX_STEPS = 240;
    private static final int MIN_STEPS = 24;

    /** Shared among a report's points, to bound its size. */
    private static final int STEPS_IN_ALL = 2_400;

    /** With fewer, a step's 99th percentile is only its slowest request. */
    private static final int REQUESTS_FOR_P99 = 20;

    private final MeasuredRun run;
    private final String choice;
    private final int stepSeconds;
    private final int unitSeconds;
    private final List<Chart> charts = new ArrayList<>();

    private TimeCharts(MeasuredRun run, String choice, int mostSteps) {
        int seconds = run.timeline().size();
        this.run = run;
        this.choice = choice;
        this.stepSeconds = seconds / mostSteps + 1;
        this.unitSeconds = seconds > 3 * 3600 ? 3600 : seconds > 600 ? 60 : 1;
    }

    static List<Chart> of(ReportPoint entry, int points) {
        int steps = Math.max(MIN_STEPS, Math.min(MAX_STEPS, STEPS_IN_ALL / points));
        return entry.point.runs().stream()
                .limit(1)
                .flatMap(run ->
                        new TimeCharts((MeasuredRun) run, points > 1 ? entry.description() : "", steps).all().stream())
                .filter(chart -> chart.series().stream()
                        .anyMatch(series -> series.marks().size() > 1))
                .toList();
    }

    private List<Chart> all() {
        List<TimelineSecond> all = run.timeline();
        int first = Math.min(all.size(), PerSecond.secondOf(run.window().fromNanos()));
        List<TimelineSecond> seconds = all.subList(
                first,
                Math.max(
                        first,
                        Math.min(all.size(), PerSecond.secondOf(run.window().toNanos()) + 1)));
        // The last second is partial, and would look like a drop in the rate.
        List<TimelineSecond> whole = seconds.subList(0, Math.max(0, seconds.size() - 1));
        add(
                "Timeline: output",
                "",
                "Output (tok/s)",
                List.of(mean("output tokens", whole, TimelineSecond::outputTokens)));
        add(
                "Timeline: requests",
                "",
                "Requests (count)",
                List.of(
                        mean("in flight", seconds, TimelineSecond::peakConcurrency),
                        mean("completed a second", seconds, TimelineSecond::successful)));
        if (run.failed() > 0) {
            add(
                    "Timeline: failures",
                    "",
                    "Failed (req/s)",
                    List.of(mean("failed a second", seconds, TimelineSecond::failed)));
        }
        Map<Integer, List<RequestRow>> begun = new TreeMap<>(run.window().rows().stream()
                .collect(Copies.groupedBy(row -> stepOf(PerSecond.secondOf(row.beganNanos())))));
        Stream.of(RequestLatency.TTFT, RequestLatency.TPOT, RequestLatency.E2EL).forEach(span -> latency(span, begun));
        if (run.achievedRate().isPresent()) {
            // A request is offered when it is due, however long it then waits.
            Series offered = series(
                    "offered",
                    begun,
                    rows -> rows.stream()
                                    .mapToLong(run.window().thinning()::weightOf)
                                    .sum()
                            / (double) Math.max(
                                    1,
                                    Math.min(
                                            stepSeconds,
                                            all.size()
                                                    - stepOf(PerSecond.secondOf(
                                                            rows.get(0).beganNanos())))),
                    true);
            add(
                    "Offered and served rate",
                    "",
                    "Rate (req/s)",
                    List.of(offered, mean("served", seconds, TimelineSecond::successful)));
        }
        server(Metric.PEAK_QUEUE, "Queue", "Waiting (req)", 1);
        server(Metric.PEAK_KV_CACHE_USE, "KV cache use", "KV cache in use (%)", 100);
        return charts;
    }

    private int stepOf(int second) {
        return second / stepSeconds * stepSeconds;
    }

    private Series mean(String name, List<TimelineSecond> seconds, ToLongFunction<TimelineSecond> value) {
        return series(
                name,
                seconds.stream().collect(Copies.groupedBy(second -> stepOf(second.second()))),
                step -> step.stream().mapToLong(value).average().orElseThrow(),
                false);
    }

    /** By when each request began. */
    private void latency(RequestLatency span, Map<Integer, List<RequestRow>> begun) {
        Map<Integer, Samples> steps = new TreeMap<>();
        begun.forEach((step, rows) -> steps.put(step, span.samplesOf(rows)));
        steps.values().removeIf(Samples::isEmpty);
        String highest = run.window().rows().size() >= REQUESTS_FOR_P99 * steps.size() ? "p99" : "slowest";
        double percent = highest.equals("p99") ? 99 : 100;
        add(
                "Timeline: latency",
                span.title,
                span.title + " (ms)",
                List.of(
                        series("median", steps, samples -> samples.median().toNanos() / 1e6, false),
                        series(
                                highest,
                                steps,
                                samples -> samples.percentile(percent).toNanos() / 1e6,
                                false)));
    }

    private void server(Metric metric, String name, String yTitle, double scale) {
        Map<Integer, List<MetricSample>> steps = run.data().readings().stream()
                .filter(reading -> reading.metric().equals(metric))
                .collect(Copies.groupedBy(reading -> stepOf(reading.second())));
        add(
                "Timeline: server",
                name,
                yTitle,
                List.of(series(
                        "highest",
                        steps,
                        step -> scale
                                * step.stream()
                                        .mapToDouble(MetricSample::value)
                                        .max()
                                        .orElseThrow(),
                        false)));
    }

    /** {@code fillsGaps} draws 0 for a step that has nothing. */
    private <T> Series series(String name, Map<Integer, T> steps, ToDoubleFunction<T> value, boolean fillsGaps) {
        List<Mark> marks = new ArrayList<>();
        for (int second = stepOf(PerSecond.secondOf(run.window().fromNanos()));
                second < run.timeline().size();
                second += stepSeconds) {
            T step = steps.get(second);
            if (step != null || fillsGaps) {
                marks.add(new Mark(
                        rounded(second / (double) unitSeconds),
                        step == null ? 0 : rounded(value.applyAsDouble(step)),
                        "",
                        name));
            }
        }
        return new Series(name, marks);
    }

    private static double rounded(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(5)).doubleValue();
    }

    private void add(String title, String what, String yTitle, List<Series> series) {
        String xTitle = unitSeconds == 1 ? "Time (s)" : unitSeconds == 60 ? "Time (min)" : "Time (h)";
        List<Chart.Shade> shades = new ArrayList<>();
        run.steady().ifPresent(steady -> shades.add(shade(steady, "steady state")));
        List<RunResult> stages = run.stages();
        IntStream.range(0, stages.size()).forEach(i -> shades.add(shade(stages.get(i), "stage " + (i + 1))));
        charts.add(new Chart(title, ReportPoint.joined(what, choice), Kind.TIMELINE, xTitle, yTitle, series, shades));
    }

    private Chart.Shade shade(RunResult stretch, String label) {
        Window window = ((MeasuredRun) stretch).window();
        return new Chart.Shade(window.fromNanos() / 1e9 / unitSeconds, window.toNanos() / 1e9 / unitSeconds, label);
    }
}
