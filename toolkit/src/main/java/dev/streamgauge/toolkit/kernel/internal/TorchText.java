package dev.streamgauge.toolkit.kernel.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.internal.Lines;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads the torch profiler's text tables, wherever they appear in a text. Cells are separated by a tab or by at least
 * two spaces.
 */
final class TorchText {
    private static final Pattern CELL_SEPARATOR = Pattern.compile("\\s{2,}|\\t");
    private static final Pattern TIME = Pattern.compile("(\\d{1,12}(?:\\.\\d+)?)(ns|us|\u00b5s|ms|s)");

    /**
     * Like kernels, these rows have no CPU time. But they are memory operations, or spans that repeat the time of the
     * kernels inside them.
     */
    private static final Pattern NOT_A_KERNEL = Pattern.compile(
            "(Memcpy|Memset|ProfilerStep|execute_\\w*(context|new)_?\\w*\\d|nccl:|## |gpu_model_runner:|Activity Buffer).*");

    private final String source;
    private final List<KernelData> tables = new ArrayList<>();
    private final Set<Finding> findings = new LinkedHashSet<>();
    private KernelSums sums = new KernelSums();
    private List<String> columns = List.of();
    private String caption = "";
    private String title = "";

    private TorchText(String source) {
        this.source = source;
    }

    static List<KernelData> read(Lines lines, String source) throws IOException {
        TorchText text = new TorchText(source);
        for (String line = lines.next(); line != null; line = lines.next()) {
            text.readLine(line.replace('\u00a0', ' ').strip(), lines.number());
        }
        text.finishTable();
        return text.tables;
    }

    private void readLine(String line, int lineNumber) throws IOException {
        List<String> cells = List.of(CELL_SEPARATOR.split(line, -1));
        List<String> lower =
                cells.stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
        if (lower.contains("name") && lower.contains("# of calls")) {
            if (Collections.frequency(lower, "# of calls") > 1) {
                throw new IOException(
                        "line " + lineNumber + ": two tables stand side by side here; paste one below the other");
            }
            finishTable();
            columns = lower.subList(lower.indexOf("name"), lower.size());
            title = caption.isEmpty() ? source + ":" + lineNumber : caption;
            caption = "";
        } else if (!columns.isEmpty()
                && cells.size() > 1
                && cells.stream().anyMatch(cell -> cell.matches("[\\d.,]+%"))) {
            readRow(cells, lineNumber);
        } else if (!line.matches("[-\\s]*|```\\w*")) {
            finishTable();
            caption = line.length() > 60 || line.matches("Self .* total: .*|=+") ? "" : line.replaceFirst(":$", "");
        }
    }

    private void readRow(List<String> all, int lineNumber) throws IOException {
        if (all.size() < columns.size()) {
            throw new IOException("line " + lineNumber + ": the row has " + all.size() + " cells and its header "
                    + columns.size() + "; it is cut short");
        }
        // Cells are counted from the end, because a log may put a prefix before each line.
        List<String> cells = all.subList(all.size() - columns.size(), all.size());
        int time = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).matches("self (cuda|gpu|xpu|hip)"))
                .findFirst()
                .orElse(-1);
        int cpu = columns.indexOf("cpu total");
        if (time < 0
                || nanos(cells, time, lineNumber) == 0
                || (cpu >= 0 && nanos(cells, cpu, lineNumber) > 0)
                || NOT_A_KERNEL.matcher(cells.get(0)).matches()) {
            return;
        }
        String calls = cells.get(columns.indexOf("# of calls"));
        int shareAt = columns.indexOf(columns.get(time) + " %");
        String share = shareAt < 0 ? "" : cells.get(shareAt);
        if (!calls.matches("\\d{1,15}")) {
            throw new IOException("line " + lineNumber + ": # of Calls is \"" + Text.oneLine(calls, 30)
                    + "\"; expected a whole number");
        }
        int mean = columns.indexOf(columns.get(time).replace("self ", "") + " time avg");
        if (mean >= 0
                && nanos(cells, mean, lineNumber) > 100
                && 5.0 * nanos(cells, mean, lineNumber) * Long.parseLong(calls) < nanos(cells, time, lineNumber)) {
            throw new IOException("line " + lineNumber + ": " + calls
                    + " calls of that mean do not make that total; the row is cut short");
        }
        double stated =
                share.matches("\\d{1,3}(\\.\\d+)?%") ? Double.parseDouble(share.replace("%", "")) / 100 : Double.NaN;
        if (!sums.add(cells.get(0), Long.parseLong(calls), nanos(cells, time, lineNumber), stated)) {
            String why =
                    "The profiler cut some names to the same text, and their rows are joined; its trace has the whole names.";
            findings.add(Finding.note(Finding.Kind.PROFILED, why));
        }
    }

    private long nanos(List<String> cells, int column, int lineNumber) throws IOException {
        Matcher time = TIME.matcher(cells.get(column));
        if (!time.matches()) {
            throw new IOException("line " + lineNumber + ": " + columns.get(column) + " is \""
                    + Text.oneLine(cells.get(column), 30) + "\"; expected a time such as 12.500ms");
        }
        double unitNanos = Map.of("s", 1e9, "ms", 1e6, "ns", 1.0).getOrDefault(time.group(2), 1e3);
        return Math.round(Double.parseDouble(time.group(1)) * unitNanos);
    }

    private void finishTable() {
        if (!columns.isEmpty()) {
            tables.add(sums.toTable(title, List.copyOf(findings)));
        }
        sums = new KernelSums();
        columns = List.of();
        findings.clear();
    }
}
