package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.bench.Point;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Builds the timeline charts of a point's first run. Each mark covers a step of whole seconds, and longer runs have
 * longer steps, so a day has no more marks than an hour.
 */
final class TimeCharts {
    private static final int MAX_STEPS = 240;
    private static final int MIN_STEPS = 24;

    /** A report's points share this many steps, to limit the size of the page. */
    private static final int MAX_STEPS_PER_REPORT = 2_400;

    /** With fewer requests in a step, its 99th percentile is only its slowest request. */
    private static final int MIN_REQUESTS_FOR_P99 = 20;

    private final MeasuredRun run;
    private final String choice;
    private final int stepSeconds;
    private final int unitSeconds;
    private final List<Chart> charts = new ArrayList<>();

    /** {@code seconds} is the length of the longest run that shares the charts. */
    private TimeCharts(MeasuredRun run, String choice, int maxSteps, int seconds) {
        this.run = run;
        this.choice = choice;
        this.stepSeconds = seconds / maxSteps + 1;
        if (seconds > 3 * 3600) {
            this.unitSeconds = 3600;
        } else if (seconds > 600) {
            this.unitSeconds = 60;
        } else {
            this.unitSeconds = 1;
        }
    }

    /** Draws the points on the same charts. If there are several, each series begins with its point's key in the map. */
    static List<Chart> of(Map<String, Point> points, String choice, int pointCount) {
        int steps = Math.max(MIN_STEPS, Math.min(MAX_STEPS, MAX_STEPS_PER_REPORT / pointCount));
        Map<String, MeasuredRun> runs = new LinkedHashMap<>();
        points.forEach(
                (side, point) -> point.runs().stream().findFirst().ifPresent(run -> runs.put(side, (MeasuredRun) run)));
        int seconds = runs.values().stream()
                .mapToInt(run -> run.timeline().size())
                .max()
                .orElse(0);
        Map<List<String>, Chart> charts = new LinkedHashMap<>();
        runs.forEach((side, run) -> {
            for (Chart chart : new TimeCharts(run, choice, steps, seconds).all()) {
                charts.merge(
                        List.of(chart.title(), chart.choice()),
                        points.size() > 1 ? ofSide(side, chart) : chart,
                        TimeCharts::joined);
            }
        });
        return charts.values().stream()
                .filter(chart -> chart.series().stream()
                        .anyMatch(series -> series.marks().size() > 1))
                .toList();
    }

    /** The shades are left out, since they are of one run. */
    private static Chart ofSide(String side, Chart chart) {
        return withSeries(
                chart,
                chart.series().stream()
                        .map(series -> new Series(side + ": " + series.name(), series.marks()))
                        .toList());
    }

    private static Chart joined(Chart first, Chart second) {
        return withSeries(first, Copies.joined(first.series(), second.series()));
    }

    private static Chart withSeries(Chart chart, List<Series> series) {
        return new Chart(chart.title(), chart.choice(), chart.kind(), chart.xTitle(), chart.yTitle(), series);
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
        Stream.of(RequestLatency.TTFT, RequestLatency.TPOT, RequestLatency.E2EL)
                .forEach(latency -> addLatency(latency, begun));
        if (run.achievedRate().isPresent()) {
            // A request is offered when it is due, however long it then waits.
            Series offered = series(
                    "offered",
                    begun,
                    rows -> rows.stream()
                                    .mapToLong(run.window().rowSampling()::weightOf)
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
        addServerMetric(Metric.PEAK_QUEUE, "Queue", "Waiting (req)", 1);
        addServerMetric(Metric.PEAK_RUNNING, "Running requests", "Running (req)", 1);
        addServerMetric(Metric.PEAK_KV_CACHE_USE, "KV cache use", "KV cache in use (%)", 100);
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

    /** Charts a latency, counting each request in the step in which it began. */
    private void addLatency(RequestLatency latency, Map<Integer, List<RequestRow>> begun) {
        Map<Integer, Samples> steps = new TreeMap<>();
        begun.forEach((step, rows) -> steps.put(step, latency.samplesOf(rows)));
        steps.values().removeIf(Samples::isEmpty);
        String highest = run.window().rows().size() >= MIN_REQUESTS_FOR_P99 * steps.size() ? "p99" : "slowest";
        double percent = highest.equals("p99") ? 99 : 100;
        add(
                "Timeline: latency",
                latency.title,
                latency.title + " (ms)",
                List.of(
                        series("median", steps, samples -> samples.median().toNanos() / 1e6, false),
                        series(
                                highest,
                                steps,
                                samples -> samples.percentile(percent).toNanos() / 1e6,
                                false)));
    }

    private void addServerMetric(Metric metric, String name, String yTitle, double scale) {
        Map<Integer, List<MetricSample>> steps = run.data().readings().stream()
                .filter(sample -> sample.metric().equals(metric))
                .collect(Copies.groupedBy(sample -> stepOf(sample.second())));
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

    /** Makes a series with a mark for each step. If {@code fillsGaps} is true, a step with no data is drawn as 0. */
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
        String xTitle = switch (unitSeconds) {
            case 1 -> "Time (s)";
            case 60 -> "Time (min)";
            default -> "Time (h)";
        };
        List<Chart.Shade> shades = new ArrayList<>();
        run.steady().ifPresent(steady -> shades.add(shade(steady, "steady state")));
        List<RunResult> stages = run.stages();
        for (int i = 0; i < stages.size(); i++) {
            shades.add(shade(stages.get(i), "stage " + (i + 1)));
        }
        charts.add(new Chart(
                title, ReportPoint.joined(what, choice), Kind.TIMELINE, xTitle, yTitle, series, shades, null));
    }

    private Chart.Shade shade(RunResult period, String label) {
        Window window = ((MeasuredRun) period).window();
        return new Chart.Shade(window.fromNanos() / 1e9 / unitSeconds, window.toNanos() / 1e9 / unitSeconds, label);
    }
}
