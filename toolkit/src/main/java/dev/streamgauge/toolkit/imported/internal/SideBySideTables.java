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

/** Finds "Serving Benchmark Result" tables that stand alone or beside one another, as {@code paste} and {@code diff -y} print them. */
final class SideBySideTables implements TextReader {

    private static final Pattern TITLE = Pattern.compile("(?i)=+\\s*Serving Benchmark Result\\s*=+");

    /** A row of a table, or a rule. Tabs and editors move columns, so the cells of a line are found by their shape. */
    private static final Pattern CELL =
            Pattern.compile("={10,}+|-{3,}+[^-:]*+(?:-[^-:]++)*+-{3,}+|[A-Za-z][^:|=]*+:\\s++(?:not set|\\S++)");

    private static final Pattern LOAD =
            Pattern.compile("(?i)(traffic request rate|maximum request concurrency):\\s*+\\S++");
    private static final int MAX_LOAD_LINES = 100;

    private final PastedTables alone = new PastedTables();
    private final Map<Integer, List<Summary>> found = new HashMap<>();

    /** One reader for each table of the row of tables that is open. */
    private final List<PastedTables> beside = new ArrayList<>();

    /** The lines since the last table that give a load. */
    private final List<String> loadsAbove = new ArrayList<>();

    private boolean isGivenUp;

    @Override
    public boolean take(String line, int number) throws IOException {
        List<String> titles =
                TITLE.matcher(line).results().map(MatchResult::group).toList();
        if (!titles.isEmpty()) {
            finishRow(number);
        }
        if (titles.size() > 1) {
            for (int i = 0; i < titles.size(); i++) {
                beside.add(new PastedTables());
                for (String above : loadsAbove) {
                    beside.get(i).take(loadOf(above, i, titles.size(), number), number);
                }
                beside.get(i).take(titles.get(i), number);
            }
            loadsAbove.clear();
            alone.forgetSettings();
            return true;
        }
        if (!titles.isEmpty() || line.contains("==========")) {
            loadsAbove.clear();
        } else if (beside.isEmpty() && LOAD.matcher(line).find() && loadsAbove.size() < MAX_LOAD_LINES) {
            loadsAbove.add(line);
        }
        if (beside.isEmpty()) {
            return alone.take(line, number);
        }
        List<String> cells =
                CELL.matcher(line).results().map(MatchResult::group).toList();
        boolean isLast = line.contains("==========");
        if (isLast && !isGivenUp && !cells.stream().allMatch(cell -> cell.startsWith("="))) {
            isGivenUp = true;
            throw new IOException("line " + number
                    + ": the tables that stand side by side here are of different heights; paste one below the other");
        }
        if (!isGivenUp && !cells.isEmpty() && cells.size() != beside.size()) {
            isGivenUp = true;
            throw new IOException(
                    "line " + number + ": " + beside.size() + " tables stand side by side here, and this line has "
                            + Text.count(cells.size(), "row") + "; paste one table below the other");
        }
        for (int i = 0; !isGivenUp && i < cells.size(); i++) {
            beside.get(i).take(cells.get(i), number);
        }
        if (isLast) {
            finishRow(number);
        }
        return true;
    }

    private static String loadOf(String line, int table, int tables, int number) throws IOException {
        List<String> loads =
                LOAD.matcher(line).results().map(MatchResult::group).toList();
        if (loads.size() != tables) {
            throw new IOException("line " + number + ": a line above these " + tables
                    + " tables gives the load of only some of them; paste one table below the other");
        }
        return loads.get(table);
    }

    private void finishRow(int number) throws IOException {
        List<PastedTables> tables = isGivenUp ? List.of() : List.copyOf(beside);
        beside.clear();
        isGivenUp = false;
        for (int i = 0; i < tables.size(); i++) {
            tables.get(i).end(number);
            String column = "#" + (i + 1);
            tables.get(i)
                    .found()
                    .forEach((line, runs) -> runs.forEach(run -> found.computeIfAbsent(line, key -> new ArrayList<>())
                            .add(Summaries.plus(run, Map.of("source.place", line + column), Map.of(), List.of()))));
        }
    }

    @Override
    public void end(int number) throws IOException {
        finishRow(number);
        alone.end(number);
    }

    @Override
    public Map<Integer, List<Summary>> found() {
        return Copies.joined(alone.found(), found);
    }
}
