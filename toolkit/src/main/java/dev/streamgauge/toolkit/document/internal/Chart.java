package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.internal.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds the data of one chart in an HTML report. Charts with the same title share one place on the page, where the
 * reader picks among them by {@code choice}. Axis titles include their units.
 */
public record Chart(
        String title,
        String choice,
        Kind kind,
        String xTitle,
        String yTitle,
        List<Series> series,
        List<Shade> shades,
        @Nullable Limit limit) {
    public Chart(String title, String choice, Kind kind, String xTitle, String yTitle, List<Series> series) {
        this(title, choice, kind, xTitle, yTitle, series, List.of(), null);
    }

    /** An objective's value of y, which is drawn as a labelled line. */
    public record Limit(double y, String label) {}

    /** Marks a range of x that is tinted and labelled. */
    public record Shade(double from, double to, String label) {
        Object asJson() {
            return Json.object().with("from", from).with("to", to).with("label", label);
        }
    }

    /** Says how a chart's marks are drawn. */
    public enum Kind {
        /** Lines join the marks. An axis whose values span two powers of ten is logarithmic. */
        CURVES,
        /** A line joins the marks of the first series, and the other series are scattered. */
        FRONTIER,
        /** The x value is a percentile, on a scale that stretches the tail. */
        PERCENTILES,
        /** Only the line is drawn, which suits many values. */
        TIMELINE,
        /** The marks are scattered. Each series is named for an outcome, such as "passes", which gives its marks their colour and shape. */
        OUTCOMES,
        /** Each mark is a bar, whose length is the mark's x and whose name is its label. */
        BARS
    }

    /** Holds one named set of marks. Series with the same name have the same colour in every chart. */
    public record Series(String name, List<Mark> marks) {
        Object asJson() {
            return Json.object()
                    .with("name", name)
                    .with("marks", marks.stream().map(Mark::asJson).toList());
        }
    }

    /**
     * Holds one data point. {@code error} and {@code yError} are the half-widths of the intervals of x and y, or NaN.
     * {@code label} is drawn, and {@code tip} is shown on hover.
     */
    public record Mark(double x, double y, double error, double yError, String label, String tip) {
        public Mark(double x, double y, double error, String label, String tip) {
            this(x, y, error, Double.NaN, label, tip);
        }

        public Mark(double x, double y, String label, String tip) {
            this(x, y, Double.NaN, label, tip);
        }

        Object asJson() {
            return Json.object()
                    .with("x", x)
                    .with("y", y)
                    .with("error", Double.isNaN(error) ? null : error)
                    .with("yError", Double.isNaN(yError) ? null : yError)
                    .with("label", label)
                    .with("tip", tip);
        }
    }

    public Chart {
        series = series.stream().filter(each -> !each.marks().isEmpty()).toList();
    }

    /** Makes one series for each key of the map. */
    public static <T> List<Series> seriesOf(Map<?, T> data, Function<T, List<Mark>> marks) {
        return data.entrySet().stream()
                .map(each -> new Series(each.getKey().toString(), marks.apply(each.getValue())))
                .toList();
    }

    public int size() {
        return series.stream().mapToInt(each -> each.marks().size()).sum();
    }

    Object asJson() {
        return Json.object()
                .with("choice", choice)
                .with("kind", kind.name())
                .with("x", xTitle)
                .with("y", yTitle)
                .with(
                        "limit",
                        limit == null ? null : Json.object().with("y", limit.y).with("label", limit.label))
                .with("shades", shades.stream().map(Shade::asJson).toList())
                .with("series", series.stream().map(Series::asJson).toList());
    }
}
