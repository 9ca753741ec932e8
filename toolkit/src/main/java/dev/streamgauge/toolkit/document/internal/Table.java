package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.internal.Text;
import java.util.List;
import java.util.Optional;

/** Cells for people. The first {@code labelColumns} hold words, and the rest figures. */
public record Table(String title, List<String> header, int labelColumns, List<List<Cell>> rows) {
    /** {@code order} sorts the column; NaN sorts by the text. */
    public record Cell(String text, double order) {
        public static final Cell ABSENT = of("n/a");

        public static Cell of(String text) {
            return new Cell(text, Double.NaN);
        }

        public static Cell of(long count) {
            return new Cell(Text.count(count), (double) count);
        }

        public static Cell of(Optional<Estimate> estimate) {
            return estimate.map(known -> new Cell(
                            Text.figure(known.mean())
                                    + (known.error().isEmpty()
                                            ? ""
                                            : " +/- "
                                                    + Text.figure(known.error().getAsDouble(), known.mean())
                                                    + (known.isWithinOneServer() ? "*" : "")),
                            known.mean()))
                    .orElse(ABSENT);
        }
    }

    Optional<String> footnote() {
        return rows.stream()
                        .flatMap(row -> row.stream().skip(labelColumns))
                        .anyMatch(cell -> cell.text().endsWith("*"))
                ? Optional.of(
                        "* Within one server: the 95% interval is over iterations, and another server may differ by more.")
                : Optional.empty();
    }
}
