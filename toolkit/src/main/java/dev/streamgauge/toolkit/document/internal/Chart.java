package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.internal.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One view of a figure. Charts with the same title share it, and the reader chooses among them by {@code choice}.
 * Axis titles carry their units.
 */
public record Chart(
        String title, String choice, Kind kind, String xTitle, String yTitle, List<Series> series, List<Shade> shades) {
    public Chart(String title, String choice, Kind kind, String xTitle, String yTitle, List<Series> series) {
        this(title, choice, kind, xTitle, yTitle, series, List.of());
    }

    /** A named range of x that is tinted. */
    public record Shade(double from, double to, String label) {
        Object asJson() {
            return Json.object().with("from", from).with("to", to).with("label", label);
        }
    }

    /** How its marks are drawn. */
    public enum Kind {
        /** Joined marks. An axis whose values span two powers of ten is logarithmic. */
        CURVES,
        /** Marks, of which only the first series is joined. */
        FRONTIER,
        /** x is a percentile, on a scale that stretches the tail. */
        PERCENTILES,
        /** A line with no marks, for many values. */
        TIMELINE,
        /** One bar a mark, as long as its x and named by its label. */
        BARS
    }

    /** A name keeps its colour from one chart to the next. */
    public record Series(String name, List<Mark> marks) {
        Object asJson() {
            return Json.object()
                    .with("name", name)
                    .with("marks", marks.stream().map(Mark::asJson).toList());
        }
    }

    /** The errors are half the intervals of x and of y, or NaN. {@code label} is drawn, and {@code tip} shown on hover. */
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

    /** One series for each key. */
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
                .with("shades", shades.stream().map(Shade::asJson).toList())
                .with("series", series.stream().map(Series::asJson).toList());
    }
}
