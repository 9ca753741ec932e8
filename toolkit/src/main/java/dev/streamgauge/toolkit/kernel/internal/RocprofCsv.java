package dev.streamgauge.toolkit.kernel.internal;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads rocprofv3's kernel stats, which have a row for each kernel, and its kernel trace, which has a row for each
 * launch. Columns are found by name.
 */
final class RocprofCsv {
    private static final Pattern HEADER =
            Pattern.compile("(?im)^.*(?:total[_ ]?duration[_ (]{0,2}ns|start[_ ]timestamp).*$");
    private static final int MAX_DEVICES = 1024;

    /** An unclosed quote would otherwise gather the rest of the file into one cell. */
    private static final int MAX_CELL_LENGTH = 1 << 20;

    private final Map<String, Integer> columns = new HashMap<>();
    private final SortedMap<String, KernelSums> devices = new TreeMap<>();
    private long line;

    private RocprofCsv() {}

    static boolean recognizes(String head) {
        return HEADER.matcher(head).find();
    }

    static List<KernelData> read(Reader text, String head, String name) throws IOException {
        String header = HEADER.matcher(head).results().findFirst().orElseThrow().group();
        // A spreadsheet may have saved it with another separator.
        char separator = Stream.of(',', ';', '\t')
                .max(Comparator.comparingLong(
                        mark -> header.chars().filter(each -> each == mark).count()))
                .orElseThrow();
        RocprofCsv file = new RocprofCsv();
        try (CsvReader<CsvRecord> reader = CsvReader.builder()
                .fieldSeparator(separator)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(true)
                .maxBufferSize(MAX_CELL_LENGTH)
                .ofCsvRecord(text)) {
            for (CsvRecord row : reader) {
                file.line = row.getStartingLineNumber();
                file.readRow(row.getFields().stream().map(String::strip).toList());
            }
        } catch (CsvParseException | UncheckedIOException e) {
            throw new IOException(
                    "line " + (file.line + 1) + ": "
                            + Text.oneLine(Text.reason(Objects.requireNonNullElse(e.getCause(), e)), 200),
                    e);
        }
        return KernelSums.byDevice(name, file.devices);
    }

    private void readRow(List<String> row) throws IOException {
        if (columns.isEmpty()) {
            if (row.stream().anyMatch(cell -> HEADER.matcher(cell).matches())) {
                IntStream.range(0, row.size()).forEach(i -> columns.putIfAbsent(normalized(row.get(i)), i));
            }
        } else if (!isFiller(row)) {
            if (columns.containsKey("starttimestamp")) {
                readLaunch(row);
            } else {
                double share = columns.containsKey("percentage")
                        ? number(row, "Percentage").doubleValue() / 100
                        : Double.NaN;
                devices.computeIfAbsent("", key -> new KernelSums())
                        .add(cell(row, "Name"), wholeNumber(row, "Calls"), wholeNumber(row, "TotalDurationNs"), share);
            }
        }
    }

    /**
     * Returns whether a row is blank, a code fence, a total that someone added, or a repeated header, as when files are
     * joined with cat.
     */
    private boolean isFiller(List<String> row) {
        if (row.stream().allMatch(String::isEmpty) || row.get(0).matches("(?i)```|(grand )?totals?:?|sum")) {
            return true;
        }
        return Objects.equals(columns.get(normalized(row.get(0))), 0)
                && row.stream().anyMatch(cell -> HEADER.matcher(cell).matches());
    }

    private void readLaunch(List<String> row) throws IOException {
        long nanos = wholeNumber(row, "End_Timestamp") - wholeNumber(row, "Start_Timestamp");
        if (nanos < 0) {
            throw errorAtLine("End_Timestamp is before Start_Timestamp");
        }
        if (devices.size() > MAX_DEVICES) {
            throw errorAtLine("there are more than " + MAX_DEVICES + " agents");
        }
        String device = columns.containsKey("agentid") ? cell(row, "Agent_Id").replaceFirst("(?i)^agent\\s*", "") : "";
        devices.computeIfAbsent(device, key -> new KernelSums()).add(cell(row, "Kernel_Name"), 1, nanos, Double.NaN);
    }

    private String cell(List<String> row, String column) throws IOException {
        Integer index = columns.get(normalized(column));
        if (index == null) {
            throw errorAtLine(
                    "there is no column " + column + "; use rocprofv3's kernel_stats.csv or kernel_trace.csv");
        }
        if (row.size() <= Collections.max(columns.values()) - (columns.containsKey("") ? 1 : 0)
                || index >= row.size()) {
            throw errorAtLine("the row is cut short");
        }
        if (row.get(index).isEmpty()) {
            throw badValue(column, "", "a value");
        }
        return row.get(index).replace('\u00a0', ' ');
    }

    /** A spreadsheet rounds a long number to a few digits and an exponent, which would give times that are wrong. */
    private long wholeNumber(List<String> row, String column) throws IOException {
        String text = cell(row, column);
        if (!text.matches("[1-8]?\\d{1,18}(\\.0+)?")
                && (column.endsWith("Timestamp") || !text.matches("\\d\\.\\d+[eE]\\+?(0?\\d|1[0-7])"))) {
            throw badValue(column, text, "a whole number, with all of its digits");
        }
        return new BigDecimal(text).longValue();
    }

    private BigDecimal number(List<String> row, String column) throws IOException {
        String text = cell(row, column).replaceFirst("%$", "");
        if (!text.matches("\\d{1,18}([.,]\\d+)?([eE][-+]?\\d{1,2})?")) {
            throw badValue(column, text, "a number");
        }
        return new BigDecimal(text.replace(',', '.'));
    }

    private IOException badValue(String column, String text, String expected) {
        return errorAtLine(column + " is \"" + Text.oneLine(text, 40) + "\"; expected " + expected);
    }

    private IOException errorAtLine(String what) {
        return new IOException("line " + line + ": " + what);
    }

    private static String normalized(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[_ ()]", "");
    }
}
