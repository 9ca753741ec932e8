package dev.streamgauge.internal;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lines up cells for a terminal. */
public final class TextTable {
    private TextTable() {}

    /** Every row must have as many cells as the first. */
    public static Stream<String> align(List<List<String>> rows, IntPredicate isLeftAligned) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> {
                            String padding =
                                    " ".repeat(widths[column] - row.get(column).length());
                            return isLeftAligned.test(column) ? row.get(column) + padding : padding + row.get(column);
                        })
                        .collect(Collectors.joining("  "))
                        .stripTrailing());
    }
}
