package dev.streamgauge.toolkit.imported.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static dev.streamgauge.internal.plan.WorkloadSettings.RAMP;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the "Serving Benchmark Result" tables that benchmark clients print, with the load settings that older clients
 * print above them and the findings that Streamgauge prints below them. It refuses a table that is cut short or
 * garbled. {@link SideBySideTables} feeds it the lines of one column of tables.
 */
final class PastedTables implements TextReader {
    private static final Pattern TITLE = Pattern.compile("(?i)=\\s*Serving Benchmark Result\\s*=");
    private static final Pattern ROW = Pattern.compile(":\\s+(\\S+)[\\s|\"]*$");
    private static final Pattern LATENCY = Pattern.compile(
            "(?:^|\\W)(mean|median|max|p100|p\\d\\d?(?:\\.\\d+)?) (ttft|tpot|itl|e2el|e2e latency) \\(ms\\)$");

    static final String FORMAT = "pasted table";

    private static final Pattern LOAD_SETTING = Pattern.compile(
            "(?i)(traffic request rate: *|maximum request concurrency: *|\\brequest_rate=|\\bmax_concurrency=)(?:(\\d{1,15}(?:\\.\\d+)?)|inf|none)");

    /**
     * Matches rows that show that the load is known. A client that counts failures also prints any concurrency limit or
     * rate that was set.
     */
    private static final Pattern LOAD_IS_KNOWN =
            Pattern.compile("(?i)failed requests|request rate|max(imum)? reqe?uest concurrency");

    private static final Pattern MODEL = Pattern.compile("\\bmodel='([^']+)'");
    private static final Pattern RAMP_LINE = Pattern.compile("(?i)traffic ramp-up strategy: (linear|exponential)");

    private static final Map<String, Metric> FIGURES = Map.of(
            "successful requests", Metric.SUCCESSFUL_REQUESTS,
            "failed requests", Metric.FAILED_REQUESTS,
            "benchmark duration (s)", Metric.DURATION,
            "total input tokens", Metric.INPUT_TOKENS,
            "total generated tokens", Metric.OUTPUT_TOKENS,
            "request throughput (req/s)", Metric.REQUEST_THROUGHPUT,
            "output token throughput (tok/s)", Metric.OUTPUT_THROUGHPUT,
            "total token throughput (tok/s)", Metric.TOTAL_THROUGHPUT);
    private static final Map<String, Setting<? extends Number>> SETTINGS = Map.of(
            "maximum request concurrency",
            MAX_CONCURRENCY,
            "max request concurrency",
            MAX_CONCURRENCY,
            "max reqeuest concurrency",
            MAX_CONCURRENCY,
            "request rate configured (rps)",
            REQUEST_RATE,
            "traffic request rate",
            REQUEST_RATE);

    private final List<ImportedRun> tables = new ArrayList<>();
    private @Nullable ImportedRun openTable;
    private boolean inFinding;

    /** The settings that have been printed since the last table. */
    private ImportedRun pendingSettings = new ImportedRun(0, "");

    private boolean isLoadKnown;
    private boolean isAbandoned;

    @Override
    public boolean readLine(String line, int lineNumber) throws IOException {
        ImportedRun table = openTable;
        if (TITLE.matcher(line).find()) {
            boolean wasCut = !isAbandoned;
            openTable = new ImportedRun(lineNumber, Integer.toString(lineNumber));
            pendingSettings.metadata.forEach(openTable.metadata::putIfAbsent);
            openTable.workload = pendingSettings.workload;
            pendingSettings = new ImportedRun(0, "");
            isAbandoned = false;
            if (table != null && wasCut) {
                throw cutShort(table, lineNumber);
            }
        } else if (table == null) {
            readFinding(line);
            readSetting(line);
            return false;
        } else if (line.contains("==========")) {
            close(table);
        } else if (!isAbandoned) {
            isLoadKnown |= LOAD_IS_KNOWN.matcher(line).find();
            try {
                readRow(table, line, lineNumber);
            } catch (IOException e) {
                isAbandoned = true;
                throw e;
            }
        }
        return true;
    }

    private void close(ImportedRun table) throws IOException {
        if (!isLoadKnown) {
            table.markLoadUnknown();
        }
        openTable = null;
        inFinding = false;
        isLoadKnown = false;
        if (isAbandoned) {
            return;
        }
        if (!table.figures.containsKey(Metric.REQUEST_THROUGHPUT)
                && !table.figures.containsKey(Metric.OUTPUT_THROUGHPUT)) {
            throw new IOException("line " + table.line + ": the table has no throughput; paste all of its rows");
        }
        tables.add(table);
    }

    /** Discards the settings seen since the last table, because they turned out to belong to other tables. */
    void forgetSettings() {
        pendingSettings = new ImportedRun(0, "");
        isLoadKnown = false;
    }

    private void readSetting(String line) {
        if (line.contains("Namespace(")) {
            forgetSettings();
            Text.found(MODEL, line).forEach(model -> pendingSettings.text("endpoint.model", model));
        }
        for (Matcher setting = LOAD_SETTING.matcher(line); setting.find(); ) {
            Setting<? extends Number> key =
                    setting.group(1).toLowerCase(Locale.ROOT).contains("rate") ? REQUEST_RATE : MAX_CONCURRENCY;
            pendingSettings.workload = pendingSettings.workload.without(key);
            pendingSettings.setting(key, setting.group(2) == null ? 0 : Double.parseDouble(setting.group(2)));
            isLoadKnown = true;
        }
        Text.found(RAMP_LINE, line)
                .forEach(shape -> pendingSettings.workload = pendingSettings.workload.with(RAMP, shape));
    }

    @Override
    public void end(int lineNumber) throws IOException {
        if (openTable != null && !isAbandoned) {
            throw cutShort(openTable, lineNumber);
        }
    }

    @Override
    public Map<Integer, List<Summary>> found() {
        return tables.stream()
                .collect(Collectors.toMap(table -> table.line, table -> List.of(table.finishPrinted(FORMAT))));
    }

    private static IOException cutShort(ImportedRun table, int lineNumber) {
        return new IOException("line " + lineNumber + ": the table that starts at line " + table.line
                + " is cut short; paste it down to its closing line of = signs");
    }

    private static void readRow(ImportedRun table, String line, int lineNumber) throws IOException {
        Matcher row = ROW.matcher(line);
        if (!row.find() || row.group(1).matches("(?i)n/a|none|set|nan")) {
            return;
        }
        String label = line.substring(0, row.start()).toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
        Matcher latency = LATENCY.matcher(label);
        Optional<String> figure = FIGURES.keySet().stream()
                .filter(known -> label.endsWith(known) && !label.endsWith("peak " + known))
                .findAny();
        Optional<String> setting =
                SETTINGS.keySet().stream().filter(label::endsWith).findAny();
        if (figure.isPresent() && table.figures.containsKey(FIGURES.get(figure.get()))) {
            throw new IOException("line " + lineNumber + ": the table has the row \"" + figure.get()
                    + "\" twice, as when two clients print at once; paste one table at a time");
        }
        if (figure.isPresent()) {
            table.figures.put(FIGURES.get(figure.get()), value(row.group(1), label, lineNumber));
        } else if (setting.isPresent()) {
            table.setting(requireNonNull(SETTINGS.get(setting.get())), value(row.group(1), label, lineNumber));
        } else if (latency.find()) {
            table.latency(latency.group(1), latency.group(2), value(row.group(1), label, lineNumber));
        }
    }

    private static double value(String text, String label, int lineNumber) throws IOException {
        if (!text.matches("(?i)-?\\d{1,15}(\\.\\d+)?|inf")) {
            throw new IOException("line " + lineNumber + ": \"" + Text.oneLine(label, 60) + "\" is \""
                    + Text.oneLine(text, 30) + "\"; expected a number such as 12.50");
        }
        return SettingValues.number(label, text);
    }

    /**
     * Reads the findings that follow a table that Streamgauge printed. Without them, a simulated run would pass for a
     * real one.
     */
    private void readFinding(String line) {
        if (tables.isEmpty()) {
            return;
        }
        List<Finding> findings = tables.get(tables.size() - 1).findings;
        Optional<Finding> start = ImportedRun.ourFinding(line);
        if (start.isPresent()) {
            findings.add(start.get());
            inFinding = true;
        } else if (inFinding && line.startsWith("    ")) {
            Finding last = findings.remove(findings.size() - 1);
            findings.add(Summaries.reworded(last, Text.oneLine(last.message() + line, 2000)));
        } else {
            inFinding = false;
        }
    }
}
