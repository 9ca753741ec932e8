package dev.streamgauge.internal.trace;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV trace: one of Azure's three, BurstGPT's, or any other whose columns the user names. It finds columns by
 * name, and accepts a file either as published or as a spreadsheet saved it. It detects the separator, the unit of time
 * and the order of day and month, and refuses numbers and dates that could be read two ways.
 */
final class CsvTrace {
    private static final int MAX_ROW_LENGTH = 1 << 20;
    private static final Pattern SPACES = Pattern.compile("^\\h+|\\h+$");
    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}([.,'’\\h])\\d{3}(\\1\\d{3})*");
    private static final Pattern WHOLE = Pattern.compile("\\+?(\\d{1,9})([.,]0+)?");
    private static final Pattern DECIMAL = Pattern.compile("\\d{1,19}([.,]\\d{1,20})?([eE][-+]?\\d{1,2})?");
    private static final int MAX_ROWS_SCANNED = 1_000;
    private static final long MILLISECOND = 1_000_000;
    private static final long SECOND = 1_000_000_000;
    private static final Map<String, Long> UNITS_IN_NAMES =
            Map.of("ms|millis\\w*", MILLISECOND, "us|\u00b5s|micros\\w*", 1_000L, "ns|nanos\\w*", 1L);

    /** A spreadsheet that lost a date's format shows it as days since 1899, and these are the years 2009 to 2064. */
    private static final int FIRST_SERIAL_DAY = 40_000;

    private static final int LAST_SERIAL_DAY = 60_000;

    private final Path file;
    private final char separator;
    private final int headerLine;
    private final List<String> header;
    private final int time;
    private final int input;
    private final int output;
    private final int images;
    private final boolean isAzure;
    private final boolean isBurstGpt;
    private final List<String> names;
    private boolean dayFirst;

    /** The unit of a time that is a plain number, or 0 until the unit is known. */
    private long unitNanos;

    private CsvTrace(Path file, char separator, int headerLine, List<String> header, JsonLayout layout) {
        this.file = file;
        this.separator = separator;
        this.headerLine = headerLine;
        this.header = header.stream().map(String::strip).toList();
        this.names = header.stream().map(CsvTrace::plainName).toList();
        this.isAzure = names.contains("contexttokens");
        this.isBurstGpt = names.contains("requesttokens");
        this.time = names.indexOf(plainName(layout.timeKey()));
        this.input =
                column(layout.inputKey(), JsonLayout.DEFAULTS.inputKey(), isAzure ? "contexttokens" : "requesttokens");
        this.output = column(
                layout.outputKey(), JsonLayout.DEFAULTS.outputKey(), isAzure ? "generatedtokens" : "responsetokens");
        this.images = names.indexOf("numimages");
        this.unitNanos = layout.unitNanos();
    }

    private static String plainName(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d]", "");
    }

    /** A published trace's own column is taken unless the user has named another. */
    private int column(String key, String defaultKey, String published) {
        return key.equals(defaultKey) && names.contains(published)
                ? names.indexOf(published)
                : names.indexOf(plainName(key));
    }

    /**
     * Refuses duplicate columns, and also hash ids, sessions and delays, which would change what is sent but are read
     * only from JSON lines.
     */
    private void requireSupportedColumns(JsonLayout layout) throws IOException {
        for (int column : List.of(time, input, output)) {
            if (names.lastIndexOf(names.get(column)) != column) {
                throw new IOException(
                        "line " + (headerLine + 1) + ": two columns are called " + header.get(column) + "; remove one");
            }
        }
        for (String key : List.of(layout.idsKey(), MooncakeSessions.SESSION_KEY, MooncakeSessions.DELAY_KEY)) {
            if (!isBurstGpt && names.contains(plainName(key))) {
                throw new IOException(
                        "line " + (headerLine + 1) + ": the column " + key
                                + " is not read from CSV; save the trace as JSON lines, or remove that column to send each row by itself");
            }
        }
        if (layout.blockTokens() > 0) {
            throw new IOException(
                    "it is CSV, which has no hash ids; leave out the size of their blocks (--timed-trace-chunk-hash-size, or Trace.blockTokens)");
        }
    }

    /**
     * Refuses ambiguous times. Among whole numbers, a time such as 1,500 may have a thousands separator or a decimal
     * mark, unless another time shows which.
     */
    private void requireNoGroupedTimes() throws IOException {
        IOException ambiguous = null;
        boolean hasWhole = false;
        try (Records records = new Records()) {
            for (int read = 0; read < MAX_ROWS_SCANNED && records.advance(); read++) {
                String cell = records.cell(time);
                if (cell.matches("\\d+")) {
                    hasWhole = true;
                } else if (!cell.matches("[1-9]\\d{0,2}" + (separator == ',' ? "," : "[.,]") + "\\d{3}")) {
                    return;
                } else if (ambiguous == null) {
                    ambiguous = records.wrong(
                            time, "a time with no thousands separator, since that could also be a decimal mark");
                }
            }
        }
        if (ambiguous != null && hasWhole) {
            throw ambiguous;
        }
    }

    /**
     * Returns the unit that the time column's name ends in. Without one the unit is seconds, except that it is
     * milliseconds if the columns are Mooncake's and the times are whole numbers but not Unix times.
     */
    private long detectUnit() throws IOException {
        String words = header.get(time).replaceAll("(?<=[a-z])(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
        for (Map.Entry<String, Long> unit : UNITS_IN_NAMES.entrySet()) {
            if (words.matches("(.*[^a-z])?(" + unit.getKey() + ")\\W*")) {
                return unit.getValue();
            }
        }
        if (isAzure
                || isBurstGpt
                || !names.get(time).equals("timestamp")
                || !names.get(input).equals("inputlength")) {
            return SECOND;
        }
        try (Records records = new Records()) {
            for (int read = 0; read < MAX_ROWS_SCANNED && records.advance(); read++) {
                if (!records.cell(time).matches("\\d+([.,]0*)?")
                        || (read == 0 && records.cell(time).matches("1\\d{9}([.,]0*)?"))) {
                    return SECOND;
                }
            }
            return MILLISECOND;
        }
    }

    /** Looks for a known header among the file's first lines, and returns empty if there is none. */
    static Optional<CsvTrace> find(Path file, String start, JsonLayout layout) throws IOException {
        List<String> lines = start.lines().limit(100).toList();
        for (int line = 0; line < lines.size(); line++) {
            for (char separator : ",;\t|".toCharArray()) {
                CsvTrace trace = new CsvTrace(
                        file,
                        separator,
                        line,
                        List.of(lines.get(line).split(Pattern.quote("" + separator), -1)),
                        layout);
                if (trace.time >= 0 && trace.input >= 0 && trace.output >= 0) {
                    trace.requireSupportedColumns(layout);
                    trace.dayFirst = trace.isDayFirst();
                    trace.requireNoGroupedTimes();
                    if (trace.unitNanos <= 0) {
                        trace.unitNanos = trace.detectUnit();
                    }
                    return Optional.of(trace);
                }
            }
        }
        return Optional.empty();
    }

    String name() {
        String unit = Timestamps.unitName(unitNanos);
        if (!isAzure && !isBurstGpt) {
            return "CSV, with any plain number for a time in " + unit;
        }
        String azureName = images < 0 ? "Azure" : "Azure multimodal";
        String name = isBurstGpt ? "BurstGPT" : azureName;
        return unitNanos == SECOND ? name : name + ", with times in " + unit;
    }

    /**
     * Whether dates put the day before the month. It reads rows until a date shows the order. If all dates are the
     * same, the order makes no difference.
     */
    private boolean isDayFirst() throws IOException {
        try (Records records = new Records()) {
            List<Integer> first = null;
            IOException ambiguous = null;
            while (records.advance()) {
                List<Integer> date =
                        Timestamps.unorderedDate(records.cell(time)).orElse(null);
                if (date == null || date.get(0) > 12 || date.get(1) > 12) {
                    return date != null && date.get(0) > 12;
                }
                if (first == null) {
                    first = date;
                }
                if (ambiguous == null && !first.equals(date)) {
                    ambiguous = records.wrong(
                            time, "a date that shows which is the day and which the month; save them like 2024-05-10");
                }
            }
            if (ambiguous != null) {
                throw ambiguous;
            }
            return false;
        }
    }

    TraceRowReader open() throws IOException {
        return new Records();
    }

    private final class Records implements TraceRowReader {
        private final CsvReader<CsvRecord> reader = CsvReader.builder()
                .fieldSeparator(separator)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(true)
                .maxBufferSize(MAX_ROW_LENGTH)
                .ofCsvRecord(InputFiles.reader(file));
        private final Iterator<CsvRecord> records;
        private final Timestamps timestamps = new Timestamps(dayFirst);
        private List<String> cells = List.of();
        private long line = headerLine + 1L;

        Records() throws IOException {
            reader.skipLines(headerLine + 1);
            records = reader.iterator();
        }

        boolean advance() throws IOException {
            try {
                while (records.hasNext()) {
                    CsvRecord record = records.next();
                    cells = record.getFields();
                    line = record.getStartingLineNumber();
                    if (isRequest()) {
                        return true;
                    }
                }
                return false;
            } catch (CsvParseException | UncheckedIOException e) {
                throw new IOException(
                        "after line " + line + ": " + Text.reason(Objects.requireNonNullElse(e.getCause(), e)), e);
            }
        }

        /**
         * Returns false for a blank row, a row of totals that someone added, or a repeated header from joining files.
         */
        private boolean isRequest() {
            String first = cell(time);
            if (!first.isEmpty() && Character.isDigit(first.charAt(0))) {
                return true;
            }
            return !String.join("", cells).isBlank()
                    && !plainName(first).equals(names.get(time))
                    && !(cell(0) + first).matches("(?i)(\\W?timestamp|(grand )?totals?:?|sum){1,2}");
        }

        @Override
        public @Nullable TraceRow next() throws IOException {
            if (!advance()) {
                return null;
            }
            // A decimal comma or a thousands comma that is not in quotes shifts every later cell.
            for (int column = header.size(); column < cells.size(); column++) {
                if (!cell(column).isEmpty()) {
                    throw new IOException("line " + line + " has " + cells.size() + " cells, and the header has "
                            + header.size() + "; put quotes around a value that holds a "
                            + (separator == '\t' ? "tab" : "\"" + separator + "\""));
                }
            }
            return new TraceRow(
                    nanos(), -1, count(input), count(output), 0, images < 0 ? 0 : count(images), TraceRow.Blocks.NONE);
        }

        private long nanos() throws IOException {
            String text = cell(time);
            long nanos = timestamps.nanosOf(text);
            if (nanos != Timestamps.UNREADABLE) {
                return nanos;
            }
            double number = parseNumber(text);
            if (!(number * unitNanos < 4e18)) {
                throw wrong(
                        time,
                        "seconds, or a date and time such as 2024-05-10 18:15:46.680; give any other unit with --timed-trace-sec-multiplier");
            }
            return Math.round(number
                    * (isAzure && number > FIRST_SERIAL_DAY && number < LAST_SERIAL_DAY
                            ? 86_400e9
                            : (double) unitNanos));
        }

        /** Returns NaN if the text is not a number. */
        private double parseNumber(String text) {
            if (isDigits(text)) {
                return Double.parseDouble(text);
            }
            boolean isGrouped = text.length() > 4 && text.charAt(text.length() - 4) == ',' && separator == ',';
            if (isGrouped && GROUPED.matcher(text).matches()) {
                return Double.parseDouble(text.replace(",", ""));
            }
            return DECIMAL.matcher(text).matches() ? Double.parseDouble(text.replace(',', '.')) : Double.NaN;
        }

        private int count(int column) throws IOException {
            String text = cell(column);
            if (!isDigits(text)) {
                Matcher whole = WHOLE.matcher(text);
                boolean isGrouped = GROUPED.matcher(text).matches();
                if (isGrouped && whole.matches() && !(separator == ',' && text.contains(","))) {
                    throw wrong(
                            column,
                            "a number that cannot be read two ways; save it with no thousands separator or decimals");
                }
                if (isGrouped) {
                    text = text.replaceAll("\\D", "");
                } else {
                    text = whole.matches() ? whole.group(1) : "";
                }
            }
            if (!isDigits(text) || Integer.parseInt(text) > TraceRow.MAX_INPUT_TOKENS) {
                throw wrong(column, "a whole number from 0 to " + TraceRow.MAX_INPUT_TOKENS);
            }
            return Integer.parseInt(text);
        }

        private static boolean isDigits(String text) {
            boolean digits = !text.isEmpty() && text.length() <= 9;
            for (int i = 0; digits && i < text.length(); i++) {
                digits = text.charAt(i) >= '0' && text.charAt(i) <= '9';
            }
            return digits;
        }

        String cell(int column) {
            String text = column < cells.size() ? cells.get(column) : "";
            boolean isBare = text.isEmpty()
                    || (Character.isLetterOrDigit(text.charAt(0))
                            && Character.isLetterOrDigit(text.charAt(text.length() - 1)));
            return isBare ? text : SPACES.matcher(text).replaceAll("");
        }

        IOException wrong(int column, String expected) {
            String found = cell(column).isEmpty() ? "empty" : Json.excerpt(cell(column));
            return new IOException("line " + line + ": " + Text.oneLine(header.get(column), 40) + " is " + found
                    + "; expected " + expected);
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }
}
