package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds "Serving Benchmark Result" tables that stand alone or beside one another, as {@code paste} and {@code diff -y}
 * print them. It splits each line into columns, and passes each column to a {@link PastedTables}.
 */
final class SideBySideTables implements TextReader {

    private static final Pattern TITLE = Pattern.compile("(?i)=+\\s*Serving Benchmark Result\\s*=+");

    /** Matches a table's row or horizontal rule. Tabs and editors move columns, so cells are found by their shape. */
    private static final Pattern CELL =
            Pattern.compile("={10,}+|-{3,}+[^-:]*+(?:-[^-:]++)*+-{3,}+|[A-Za-z][^:|=]*+:\\s++(?:not set|\\S++)");

    private static final Pattern LOAD =
            Pattern.compile("(?i)(traffic request rate|maximum request concurrency):\\s*+\\S++");
    private static final int MAX_LOAD_LINES = 100;

    private final PastedTables singleReader = new PastedTables();
    private final Map<Integer, List<Summary>> found = new HashMap<>();

    /** One reader for each of the side-by-side tables that are being read. */
    private final List<PastedTables> columnReaders = new ArrayList<>();

    /** The lines since the last table that give a load. */
    private final List<String> loadsAbove = new ArrayList<>();

    private boolean isAbandoned;

    @Override
    public boolean readLine(String line, int lineNumber) throws IOException {
        List<String> titles =
                TITLE.matcher(line).results().map(MatchResult::group).toList();
        if (!titles.isEmpty()) {
            finishColumns(lineNumber);
        }
        if (titles.size() > 1) {
            for (int i = 0; i < titles.size(); i++) {
                columnReaders.add(new PastedTables());
                for (String above : loadsAbove) {
                    columnReaders.get(i).readLine(loadOf(above, i, titles.size(), lineNumber), lineNumber);
                }
                columnReaders.get(i).readLine(titles.get(i), lineNumber);
            }
            loadsAbove.clear();
            singleReader.forgetSettings();
            return true;
        }
        if (!titles.isEmpty() || line.contains("==========")) {
            loadsAbove.clear();
        } else if (columnReaders.isEmpty() && LOAD.matcher(line).find() && loadsAbove.size() < MAX_LOAD_LINES) {
            loadsAbove.add(line);
        }
        if (columnReaders.isEmpty()) {
            return singleReader.readLine(line, lineNumber);
        }
        List<String> cells =
                CELL.matcher(line).results().map(MatchResult::group).toList();
        boolean isLast = line.contains("==========");
        if (isLast && !isAbandoned && !cells.stream().allMatch(cell -> cell.startsWith("="))) {
            isAbandoned = true;
            throw new IOException("line " + lineNumber
                    + ": the tables that stand side by side here are of different heights; paste one below the other");
        }
        if (!isAbandoned && !cells.isEmpty() && cells.size() != columnReaders.size()) {
            isAbandoned = true;
            throw new IOException("line " + lineNumber + ": " + columnReaders.size()
                    + " tables stand side by side here, and this line has " + Text.count(cells.size(), "row")
                    + "; paste one table below the other");
        }
        for (int i = 0; !isAbandoned && i < cells.size(); i++) {
            columnReaders.get(i).readLine(cells.get(i), lineNumber);
        }
        if (isLast) {
            finishColumns(lineNumber);
        }
        return true;
    }

    private static String loadOf(String line, int table, int tables, int lineNumber) throws IOException {
        List<String> loads =
                LOAD.matcher(line).results().map(MatchResult::group).toList();
        if (loads.size() != tables) {
            throw new IOException("line " + lineNumber + ": a line above these " + tables
                    + " tables gives the load of only some of them; paste one table below the other");
        }
        return loads.get(table);
    }

    private void finishColumns(int lineNumber) throws IOException {
        List<PastedTables> tables = isAbandoned ? List.of() : List.copyOf(columnReaders);
        columnReaders.clear();
        isAbandoned = false;
        for (int i = 0; i < tables.size(); i++) {
            tables.get(i).end(lineNumber);
            String column = "#" + (i + 1);
            tables.get(i)
                    .found()
                    .forEach((line, runs) -> runs.forEach(run -> found.computeIfAbsent(line, key -> new ArrayList<>())
                            .add(Summaries.plus(run, Map.of("source.place", line + column), Map.of(), List.of()))));
        }
    }

    @Override
    public void end(int lineNumber) throws IOException {
        finishColumns(lineNumber);
        singleReader.end(lineNumber);
    }

    @Override
    public Map<Integer, List<Summary>> found() {
        return Copies.joined(singleReader.found(), found);
    }
}
