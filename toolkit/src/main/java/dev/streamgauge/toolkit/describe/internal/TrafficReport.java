package dev.streamgauge.toolkit.describe.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.trace.TrafficShape;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Chart.Mark;
import dev.streamgauge.toolkit.document.internal.Chart.Series;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * Builds the report of the {@code describe} command for one trace or dataset. The report shows the totals, the ideal
 * cache hit rate, the distributions of lengths and the request rate over time.
 */
public final class TrafficReport {
    private static final List<Double> PERCENTILES = List.of(0.0, 10.0, 25.0, 50.0, 75.0, 90.0, 95.0, 99.0, 99.9);
    private static final List<Integer> STEP_SECONDS =
            List.of(1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 43_200, 86_400);
    private static final int MAX_MARKS = 240;
    private static final int MAX_ROWS = 12;
    private static final long SECOND = 1_000_000_000;

    private final TrafficShape shape;
    private final Document document;

    private TrafficReport(TrafficShape shape, Path file) {
        this.shape = shape;
        this.document = new Document("streamgauge-description", "The traffic of " + file.getFileName());
    }

    public static Document of(TrafficShape shape, Path file) {
        if (shape.requests() == 0) {
            throw new WorkloadException(file + " has no request that can be sent. " + String.join(" ", shape.notes));
        }
        TrafficReport description = new TrafficReport(shape, file);
        description.totals();
        description.lengths();
        if (shape.spanNanos >= 0) {
            description.rates();
        }
        return description.document;
    }

    private void totals() {
        long conversations = shape.turns.getTotalCount();
        boolean hasTurns = shape.turns.getMaxValue() > 1;
        document.answer.add("Format: " + shape.format + ".");
        document.answer.add(Text.count(shape.requests(), "request")
                + (hasTurns ? " in " + Text.count(conversations, "conversation") : "")
                + (shape.spanNanos > 0 ? " over " + Text.plain(Math.round(shape.spanNanos / 1e6) / 1e3) + " s" : "")
                + ", with " + Text.count(shape.totalInput) + " input and " + Text.count(shape.totalOutput)
                + " output tokens.");
        OptionalDouble ideal = shape.idealHitRate();
        document.answer.add(
                ideal.isPresent()
                        ? "Ideal cache hit rate: " + Text.decimals(100 * ideal.getAsDouble(), 2) + "%."
                        : "It does not say which prompts share a start, so none will.");
        shape.warnings.forEach(warning -> document.findings.add(Finding.warning(Finding.Kind.DATASET, warning)));
        shape.notes.forEach(note -> document.findings.add(Finding.note(Finding.Kind.DATASET, note)));
        document.json.putAll(Json.object()
                .with("format", shape.format)
                .with("requests", shape.requests())
                .with("conversations", conversations == 0 ? null : conversations)
                .with("durationSeconds", shape.spanNanos < 0 ? null : shape.spanNanos / 1e9)
                .with("idealCacheHitRate", ideal.isPresent() ? ideal.getAsDouble() : null));
    }

    private void lengths() {
        Table table = new Table("Lengths", 1, "Of", "Total", "Mean", "Min", "p50", "p90", "p99", "Max");
        document.addCsv("of", "total", "mean", "min", "p50", "p90", "p99", "max");
        addLengths(table, "Input tokens", "inputTokens", shape.inputTokens, shape.totalInput);
        addLengths(table, "Output tokens", "outputTokens", shape.outputTokens, shape.totalOutput);
        if (shape.turns.getMaxValue() > 1) {
            addLengths(table, "Turns", "turns", shape.turns, shape.requests());
        }
        document.add(table);
    }

    private void addLengths(Table table, String title, String key, Histogram values, long total) {
        double mean = total / (double) values.getTotalCount();
        Json.Fields figures =
                Json.object().with("total", total).with("mean", mean).with("min", values.getMinValue());
        Stream.of(50, 90, 99).forEach(percent -> figures.put("p" + percent, values.getValueAtPercentile(percent)));
        figures.put("max", values.getMaxValue());
        table.rows()
                .add(Copies.joined(
                        List.of(Cell.of(title)),
                        figures.values().stream()
                                .map(figure -> figure instanceof Long whole
                                        ? Cell.of(whole)
                                        : new Cell(Text.decimals(mean, 1), mean))
                                .toList()));
        document.json.put(key, figures);
        document.addCsv(Stream.concat(Stream.of(key), figures.values().stream()).toArray());
        List<Mark> curve = PERCENTILES.stream()
                .map(percent -> new Mark(percent, (double) values.getValueAtPercentile(percent), "", title))
                .toList();
        document.charts.add(new Chart(
                "Lengths",
                title,
                Chart.Kind.PERCENTILES,
                "Percentile (%)",
                title + " (count)",
                List.of(new Series(title, curve))));
    }

    private void rates() {
        Table table = new Table("Rate over time", 0, "From (s)", "Requests", "Rate (req/s)");
        long rowSeconds = stepFor(MAX_ROWS);
        long[] rows = counts(rowSeconds);
        for (int row = 0; row < rows.length; row++) {
            double rate = rate(rows, row, rowSeconds);
            table.add(Cell.of(row * rowSeconds), Cell.of(rows[row]), new Cell(Text.figure(rate), rate));
        }
        document.add(table);
        long seconds = stepFor(MAX_MARKS);
        long[] counts = counts(seconds);
        List<Mark> marks = IntStream.range(0, counts.length)
                .mapToObj(i -> new Mark((double) (i * seconds), rate(counts, i, seconds), "", "offered"))
                .toList();
        document.charts.add(
                0,
                new Chart(
                        "Rate over time",
                        "",
                        Chart.Kind.TIMELINE,
                        "Time (s)",
                        "Rate (req/s)",
                        List.of(new Series("offered", marks))));
        document.json.put("rate", Json.object().with("stepSeconds", seconds).with("requests", counts));
        if (shape.spanNanos >= SECOND) {
            document.answer.add(
                    2,
                    "Rate: " + Text.figure(shape.requests() * 1e9 / shape.spanNanos) + " requests/s on average, and "
                            + Text.figure(Arrays.stream(counts).max().orElseThrow() / (double) seconds)
                            + " in the busiest " + seconds + " s.");
        }
    }

    /** Returns the request rate in one step. The last step may be shorter, so it is divided by its real length. */
    private double rate(long[] counts, int step, long seconds) {
        return counts[step] / (double) Math.min(seconds, shape.spanNanos / SECOND + 1 - step * seconds);
    }

    private long stepFor(int maxSteps) {
        long minStepSeconds = shape.spanNanos / SECOND / maxSteps + 1;
        return STEP_SECONDS.stream()
                .mapToLong(Integer::longValue)
                .filter(step -> step >= minStepSeconds)
                .findFirst()
                .orElse((minStepSeconds / 86_400 + 1) * 86_400);
    }

    private long[] counts(long seconds) {
        long[] counts = new long[(int) (shape.spanNanos / SECOND / seconds) + 1];
        shape.arrivals.byTime().forEach((nanos, count) -> counts[(int) (nanos / SECOND / seconds)] += count);
        return counts;
    }
}
