package dev.streamgauge.internal;

import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Aligns the cells of a table in columns, for output to a terminal. */
public final class TextTable {
    private TextTable() {}

    /** Every row must have as many cells as the first. */
    public static Stream<String> align(List<List<String>> rows, IntPredicate isLeftAligned) {
        StringJoiner format = new StringJoiner("  ");
        for (int column = 0; column < rows.get(0).size(); column++) {
            int width = 0;
            for (List<String> row : rows) {
                width = Math.max(width, row.get(column).length());
            }
            String alignment = isLeftAligned.test(column) ? "%-" : "%";
            format.add(width == 0 ? "%s" : alignment + width + "s");
        }
        return rows.stream()
                .map(row -> format.toString().formatted(row.toArray()).stripTrailing());
    }
}
