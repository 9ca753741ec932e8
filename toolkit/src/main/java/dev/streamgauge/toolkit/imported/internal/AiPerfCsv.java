package dev.streamgauge.toolkit.imported.internal;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads AIPerf's exported CSV, also after a spreadsheet has saved it. The rows are rearranged into the layout of
 * AIPerf's JSON, which {@link AiPerfJson} then reads.
 */
final class AiPerfCsv implements TextReader {
    private static final Pattern HEADER = Pattern.compile("(?i)(?:^|([,;\\t])) *+\"?metric *+\"?(?:([,;\\t])|$)");

    private static final int MAX_HEADER_LENGTH = 1000;

    private final Map<Integer, List<Summary>> found = new HashMap<>();
    private final Json.Fields metrics = Json.object();
    private List<String> columns = List.of();
    private char separator;
    private int firstLine;

    @Override
    public boolean readLine(String line, int lineNumber) throws IOException {
        Matcher header = HEADER.matcher(line);
        if (line.length() < MAX_HEADER_LENGTH && header.find() && header.group().matches(".*[,;\\t].*")) {
            separator =
                    Objects.requireNonNullElse(header.group(2), header.group(1)).charAt(0);
            columns = cellsOf(line, lineNumber).stream()
                    .map(name -> name.toLowerCase(Locale.ROOT).replace("value", "avg"))
                    .toList();
            // Skip the section on GPUs, which is recognised by its endpoint column.
            if (!columns.containsAll(List.of("metric", "avg")) || columns.contains("endpoint")) {
                columns = List.of();
            }
            if (columns.contains("p99")
                    && metrics.containsKey("request_throughput")
                    && metrics.containsKey("request_latency")) {
                end(lineNumber);
            }
            if (metrics.isEmpty()) {
                firstLine = lineNumber;
            }
            return !columns.isEmpty();
        }
        List<String> cells = columns.isEmpty() ? List.of() : cellsOf(line, lineNumber);
        String label = cells.size() > Math.max(1, columns.indexOf("metric"))
                ? cells.get(columns.indexOf("metric")).toLowerCase(Locale.ROOT)
                : "";
        if (!label.matches(
                "(time to first token|inter (token|chunk) latency|request (latency|count|throughput)|error request count|benchmark duration"
                        + "|(output|total) token throughput|(total )?(in|out)put sequence length)( \\(.*\\))?")) {
            return false;
        }
        Json.Fields row = Json.object();
        Text.found(Pattern.compile("\\((.*)\\)"), label).forEach(unit -> row.put("unit", unit));
        metrics.put(label.replaceFirst(" \\(.*", "").replace(' ', '_'), row);
        for (int i = 0; i < Math.min(cells.size(), columns.size()); i++) {
            if (columns.get(i).matches("avg|min|max|p[\\d.]+")) {
                row.put(columns.get(i), number(cells.get(i), label, lineNumber));
            }
        }
        return true;
    }

    private List<String> cellsOf(String line, int lineNumber) throws IOException {
        try (CsvReader<CsvRecord> reader = CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(true)
                .ofCsvRecord(line)) {
            return reader.stream()
                    .limit(1)
                    .flatMap(row -> row.getFields().stream())
                    .map(String::strip)
                    .toList();
        } catch (CsvParseException e) {
            columns = List.of();
            throw new IOException("line " + lineNumber + ": a quote is misplaced", e);
        }
    }

    /** Parses a cell. AIPerf writes two decimals, but a spreadsheet may use a decimal comma and group the thousands. */
    private @Nullable Double number(String cell, String label, int line) throws IOException {
        if (cell.matches("(?i)|n/a")) {
            return null;
        } else if (cell.matches(
                        "-?\\d+([.,]\\d{1,2})?|\\d([.,]\\d+)?[eE][-+]?\\d{1,2}|\\d+\\.\\d{4,}|\\d{4,}\\.\\d+|0\\.\\d+")
                || (separator == ',' && cell.matches("\\d+\\.\\d+"))) {
            return Double.valueOf(cell.replace(',', '.'));
        } else if (cell.matches("\\d{1,3}(,\\d{3})+\\.\\d+")
                || (separator == ',' && cell.matches("\\d{1,3}(,\\d{3})+"))) {
            return Double.valueOf(cell.replace(",", ""));
        } else if (cell.matches("\\d{1,3}([. ]\\d{3})+,\\d+")) {
            return Double.valueOf(cell.replaceAll("[. ]", "").replace(',', '.'));
        }
        metrics.clear();
        columns = List.of();
        throw new IOException("line " + line + ": \"" + label + "\" is " + Json.excerpt(cell)
                + "; expected a number such as 1234.50");
    }

    @Override
    public void end(int lineNumber) throws IOException {
        Node file = new Node(firstLine, "", new LinkedHashMap<>(metrics));
        boolean hasRows = !metrics.isEmpty();
        metrics.clear();
        if (AiPerfJson.recognizes(file)) {
            ImportedRun run = new ImportedRun(firstLine, Integer.toString(firstLine));
            AiPerfJson.read(run, file);
            found.put(firstLine, List.of(run.finishPrinted("AIPerf CSV")));
        } else if (hasRows) {
            throw new IOException(
                    "line " + firstLine + ": the table has no request throughput; keep all of AIPerf's rows");
        }
    }

    @Override
    public Map<Integer, List<Summary>> found() {
        return found;
    }
}
