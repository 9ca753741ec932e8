package dev.streamgauge.toolkit.kernel.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.document.internal.Chart;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.toolkit.document.internal.Table;
import dev.streamgauge.toolkit.document.internal.Table.Cell;
import dev.streamgauge.toolkit.kernel.internal.KernelData.Row;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Renders kernel tables as the tables, charts, CSV and JSON of a document. It also compares two profiles kernel by
 * kernel, and ranks the kernels by how much their time changed. The {@code kernels} command and reports both use this
 * class.
 */
public final class KernelPages {
    public static final int DEFAULT_ROWS = 20;
    private static final int MAX_BARS = 12;

    private KernelPages() {}

    public static Document of(List<KernelData> tables, int rows) {
        Document document = new Document("streamgauge-kernels", "GPU kernels");
        document.addCsv("table", "kernel", "calls", "totalNanos", "meanNanos", "share");
        for (KernelData table : tables) {
            document.answer.add(totals(table));
            add(document, table.name(), table, rows);
            for (Row row : table.kernels()) {
                long mean = row.mean().toNanos();
                document.addCsv(table.name(), row.name(), row.calls(), row.nanos(), mean, row.share());
            }
        }
        document.json.put("tables", tables.stream().map(KernelData::asJson).toList());
        return document;
    }

    /** The two lists are paired in order, rank with rank. */
    public static Document difference(List<KernelData> a, List<KernelData> b, int rows) {
        Document document = new Document("streamgauge-kernels", "GPU kernels compared");
        document.addCsv("a", "b", "kernel", "totalNanosA", "totalNanosB", "callsA", "callsB");
        for (int i = 0; i < a.size(); i++) {
            KernelData first = a.get(i);
            KernelData second = b.get(i);
            document.answer.addAll(List.of("A: " + totals(first), "B: " + totals(second)));
            if (!first.total().isZero()) {
                double ratio = (double) second.total().toNanos() / first.total().toNanos();
                document.answer.add("The total changes by " + Text.change(ratio - 1) + ".");
            }
            List<String> names = byChange(first, second);
            largestChange(first, second).ifPresent(document.answer::add);
            addDifference(document, a.size() > 1 ? "rank " + i : "", first, second, rows);
            for (String name : names) {
                List<Long> figures =
                        List.of(nanos(first, name), nanos(second, name), calls(first, name), calls(second, name));
                document.addCsv(Copies.joined(List.of(first.name(), second.name(), name), figures)
                        .toArray());
            }
        }
        document.json.put(
                "tables", Copies.joined(a, b).stream().map(KernelData::asJson).toList());
        return document;
    }

    /** Returns a sentence on the kernel whose time changed most, or empty if neither side has a kernel. */
    public static Optional<String> largestChange(KernelData a, KernelData b) {
        return byChange(a, b).stream().findFirst().map(name -> largestChange(name, a, b));
    }

    private static String largestChange(String name, KernelData a, KernelData b) {
        boolean inBoth = nanos(a, name) > 0 && b.kernel(name).isPresent();
        String change = inBoth ? " (" + Text.change((double) nanos(b, name) / nanos(a, name) - 1) + ")" : "";
        return "The largest change is in " + Text.oneLine(name, 80) + ": " + timeOrNone(a, name) + " against "
                + timeOrNone(b, name) + change + ", in " + Text.count(calls(a, name)) + " against "
                + Text.count(calls(b, name), "call") + ".";
    }

    private static String totals(KernelData table) {
        long nanos = table.total().toNanos();
        String time = nanos >= 1e9 ? time(nanos) : String.format(Locale.ROOT, "%,.3f us (%,d ns)", nanos / 1e3, nanos);
        String counts = Text.count(table.kernels().size(), "kernel") + ", " + Text.count(table.calls(), "call");
        return table.name() + ": "
                + (table.kernels().isEmpty() ? "no GPU kernels." : counts + ", " + time + " in all.");
    }

    public static void add(Document document, String title, KernelData data, int rows) {
        document.add(title, data.findings());
        List<String> names = List.copyOf(data.byName().keySet());
        if (names.isEmpty()) {
            return;
        }
        Table table = new Table(
                "Kernels: " + title + truncationNote(names.size(), rows),
                1,
                "Kernel",
                "Calls",
                "Total",
                "Mean",
                "Share");
        data.kernels().stream()
                .limit(rows)
                .forEach(row -> table.add(
                        Cell.of(row.name()),
                        Cell.of(row.calls()),
                        timeCell(row.nanos()),
                        timeCell(row.mean().toNanos()),
                        new Cell(Text.decimals(100 * row.share(), 2) + "%", row.share())));
        document.add(table);
        document.charts.add(bars("Kernel time", title, "GPU time (ms)", names, name -> nanos(data, name)));
    }

    public static void addDifference(Document document, String title, KernelData a, KernelData b, int rows) {
        document.add(a.name(), a.findings());
        document.add(b.name(), b.findings());
        List<String> names = byChange(a, b);
        if (names.isEmpty()) {
            return;
        }
        ToLongFunction<String> change = name -> nanos(b, name) - nanos(a, name);
        String heading =
                "Kernels, from A to B" + (title.isEmpty() ? "" : ": " + title) + truncationNote(names.size(), rows);
        Table table =
                new Table(heading, 1, "Kernel", "Time A", "Time B", "Difference", "Calls A", "Calls B", "Difference");
        for (String name : names.subList(0, Math.min(rows, names.size()))) {
            long time = change.applyAsLong(name);
            long calls = calls(b, name) - calls(a, name);
            table.add(
                    Cell.of(name),
                    a.kernel(name).isEmpty() ? Cell.ABSENT : timeCell(nanos(a, name)),
                    b.kernel(name).isEmpty() ? Cell.ABSENT : timeCell(nanos(b, name)),
                    new Cell((time < 0 ? "-" : "+") + time(Math.abs(time)), (double) time),
                    Cell.of(calls(a, name)),
                    Cell.of(calls(b, name)),
                    new Cell((calls < 0 ? "" : "+") + Text.count(calls), (double) calls));
        }
        document.add(table);
        document.charts.add(bars("Kernel time, from A to B", title, "Difference in GPU time (ms)", names, change));
    }

    private static Chart bars(
            String title, String choice, String axis, List<String> names, ToLongFunction<String> nanos) {
        List<Chart.Mark> bars = names.stream()
                .limit(MAX_BARS)
                .map(name -> new Chart.Mark(
                        nanos.applyAsLong(name) / 1e6, 0, Text.oneLine(name, 120), Text.oneLine(name, 300)))
                .toList();
        return new Chart(title, choice, Chart.Kind.BARS, axis, "", List.of(new Chart.Series("kernels", bars)));
    }

    private static List<String> byChange(KernelData a, KernelData b) {
        return Copies.joined(a.byName(), b.byName()).keySet().stream()
                .sorted(Comparator.comparingLong(name -> -Math.abs(nanos(b, name) - nanos(a, name))))
                .toList();
    }

    private static String truncationNote(int size, int rows) {
        return size > rows ? " (the first " + rows + " of " + size + ")" : "";
    }

    private static long nanos(KernelData table, String name) {
        return table.kernel(name).map(Row::nanos).orElse(0L);
    }

    private static long calls(KernelData table, String name) {
        return table.kernel(name).map(Row::calls).orElse(0L);
    }

    private static String timeOrNone(KernelData table, String name) {
        return table.kernel(name).isEmpty() ? "none" : time(nanos(table, name));
    }

    private static Cell timeCell(long nanos) {
        return new Cell(time(nanos), (double) nanos);
    }

    private static String time(long nanos) {
        if (nanos >= 1_000_000_000) {
            return Text.decimals(nanos / 1e9, 3) + " s";
        }
        return nanos >= 1_000_000 ? Text.decimals(nanos / 1e6, 3) + " ms" : Text.decimals(nanos / 1e3, 3) + " us";
    }
}
