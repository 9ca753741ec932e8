package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * Holds one table of a report, with its cells formatted for people. The first {@code labelColumns} columns hold text,
 * and the rest hold numbers.
 */
public record Table(String title, List<String> header, int labelColumns, List<List<Cell>> rows) {
    public Table(String title, int labelColumns, String... header) {
        this(title, List.of(header), labelColumns, new ArrayList<>());
    }

    public void add(Cell... row) {
        rows.add(List.of(row));
    }

    /**
     * Holds a cell's text and the number by which its column is sorted. If {@code order} is NaN, the text is sorted.
     * A page highlights the row of a cell that {@code marksWinner}.
     */
    public record Cell(String text, double order, boolean marksWinner) {
        public static final Cell ABSENT = of("n/a");

        public Cell(String text, double order) {
            this(text, order, false);
        }

        public static Cell of(String text) {
            return new Cell(text, Double.NaN);
        }

        public static Cell of(long count) {
            return new Cell(Text.count(count), (double) count);
        }

        public static Cell of(Optional<Estimate> estimate) {
            return estimate.map(known -> new Cell(shown(known), known.mean())).orElse(ABSENT);
        }

        private static String shown(Estimate estimate) {
            OptionalDouble error = estimate.error();
            boolean isCount = Specs.of(Specs.of(estimate).metric()).isCount();
            if (isCount && error.isEmpty() && estimate.mean() == Math.rint(estimate.mean())) {
                return Text.count((long) estimate.mean());
            }
            String mark = estimate.isWithinOneServer() ? "*" : "";
            return error.isEmpty()
                    ? Text.figure(estimate.mean())
                    : Text.withError(estimate.mean(), error.getAsDouble()) + mark;
        }
    }

    Optional<String> footnote() {
        Stream<Cell> figures = rows.stream().flatMap(row -> row.stream().skip(labelColumns));
        String note =
                "* Within one server: the 95% interval is over iterations, and another server may differ by more.";
        return figures.anyMatch(cell -> cell.text().endsWith("*")) ? Optional.of(note) : Optional.empty();
    }
}
