package dev.streamgauge.toolkit.document.internal;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.TextTable;
import dev.streamgauge.internal.store.SummaryFile;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a {@link Document} as terminal text, Markdown, CSV or JSON. */
final class PlainFormats {
    private static final int MAX_CELL_LENGTH = 90;
    private static final int MAX_LINE_LENGTH = 2000;
    private static final Pattern MARKDOWN_SYNTAX =
            Pattern.compile("[\\\\`*_\\[\\]<>|#!&~$@]|:(?=//)|(?<=www)\\.|^[-+=]|(?<=^\\d{1,9})[.)]");
    private static final Pattern FORMULA =
            Pattern.compile("(?s)[\\s\\p{Cc}\\p{Cf}\"]*[-+=@\uff0b\uff0d\uff1d\uff20].*");

    private PlainFormats() {}

    static String text(Document document) {
        List<String> lines = new ArrayList<>();
        if (!document.facts.isEmpty()) {
            lines.add(Text.oneLine(document.title, MAX_LINE_LENGTH));
            lines.addAll(List.of(Text.oneLine(facts(document), MAX_LINE_LENGTH), ""));
        }
        List<String> verdict = document.verdictLines();
        verdict.forEach(line -> lines.add((line.equals(verdict.get(0)) ? "" : "  ") + line));
        document.answer.forEach(line -> lines.add(Text.oneLine(line, MAX_LINE_LENGTH)));
        if (!document.findings.isEmpty()) {
            lines.add("");
        }
        document.findings.forEach(finding -> lines.add(Text.oneLine(finding.toString(), MAX_LINE_LENGTH)));
        for (Table table : document.tables) {
            lines.addAll(List.of("", Text.oneLine(table.title(), MAX_LINE_LENGTH)));
            List<List<String>> rows = new ArrayList<>();
            // Units go on a line of their own, which keeps the columns narrow.
            rows.add(table.header().stream()
                    .map(name -> name.replaceFirst(" \\([^()]*\\)$", ""))
                    .toList());
            rows.add(table.header().stream()
                    .map(name -> name.endsWith(")") ? name.replaceFirst("(?s).* \\(", "(") : "")
                    .toList());
            rows.removeIf(row -> String.join("", row).isEmpty());
            table.rows()
                    .forEach(row -> rows.add(row.stream().map(Table.Cell::text).toList()));
            // A long last cell pushes no other column aside, so a reason there is shown whole.
            rows.replaceAll(row -> IntStream.range(0, row.size())
                    .mapToObj(column -> Text.oneLine(
                            row.get(column),
                            column == row.size() - 1 && column < table.labelColumns()
                                    ? MAX_LINE_LENGTH
                                    : MAX_CELL_LENGTH))
                    .toList());
            TextTable.align(rows, column -> column < table.labelColumns()).forEach(lines::add);
            table.footnote().ifPresent(lines::add);
        }
        return String.join("\n", lines) + "\n";
    }

    static String markdown(Document document) {
        List<String> lines = new ArrayList<>(List.of("# " + escaped(document.title), ""));
        if (!document.facts.isEmpty()) {
            lines.addAll(List.of(escaped(facts(document)), ""));
        }
        List<String> verdict = document.verdictLines();
        if (!verdict.isEmpty()) {
            lines.addAll(List.of("**" + escaped(verdict.get(0)) + "**", ""));
        }
        verdict.stream().skip(1).forEach(line -> lines.add("- " + escaped(line)));
        document.answer.forEach(line -> lines.add("- " + escaped(line)));
        if (!document.findings.isEmpty()) {
            lines.addAll(List.of("", "## Findings", ""));
        }
        document.findings.forEach(finding -> lines.add("- " + (finding.isWarning() ? "**Warning** " : "Note ")
                + escaped("(" + finding.kind() + "): " + finding.message())));
        document.tables.forEach(table ->
                lines.addAll(Copies.joined(List.of("", "## " + escaped(table.title()), ""), markdown(table))));
        return String.join("\n", lines) + "\n";
    }

    static List<String> markdown(Table table) {
        List<String> lines = new ArrayList<>(List.of(markdownRow(table.header().stream())));
        lines.add("|" + "---|".repeat(table.labelColumns())
                + "--:|".repeat(table.header().size() - table.labelColumns()));
        table.rows().forEach(row -> lines.add(markdownRow(row.stream().map(Table.Cell::text))));
        table.footnote().ifPresent(note -> lines.addAll(List.of("", escaped(note))));
        return lines;
    }

    static String facts(Document document) {
        return Text.join(" ", document.facts.entrySet(), fact -> fact.getKey() + ": " + fact.getValue() + ".");
    }

    private static String markdownRow(Stream<String> cells) {
        return cells.map(cell -> cell.matches("[-+]?[\\d.,]+%?( \\+/- [\\d.]+%?)?") ? cell : escaped(cell))
                .collect(Collectors.joining(" | ", "| ", " |"));
    }

    static String escaped(String text) {
        return MARKDOWN_SYNTAX.matcher(Text.oneLine(text, MAX_LINE_LENGTH)).replaceAll("\\\\$0");
    }

    static String csv(Document document) {
        StringWriter text = new StringWriter();
        try (CsvWriter writer = CsvWriter.builder().build(text)) {
            for (List<@Nullable Object> row : document.csv) {
                writer.writeRecord(row.stream().map(PlainFormats::csvCell).toList());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /**
     * Puts an apostrophe before text that a spreadsheet would run as a formula. Text after a semicolon is checked too,
     * because in some locales a semicolon starts a new cell.
     */
    static String csvCell(@Nullable Object value) {
        if (value instanceof Number number) {
            return Text.plain(number.doubleValue());
        }
        return Arrays.stream(Text.oneLine(Objects.toString(value, ""), Integer.MAX_VALUE)
                        .split(";", -1))
                .map(part -> FORMULA.matcher(part).matches() ? "'" + part : part)
                .collect(Collectors.joining(";"));
    }

    static String json(Document document) {
        Map<String, @Nullable Object> fields = Json.document(document.kind, 1)
                .with("title", document.title)
                .with("measured", document.facts.isEmpty() ? null : document.facts)
                .with("passed", document.verdictLines().isEmpty() ? null : document.verdicts.passed())
                .with("checks", document.verdicts.linesAsJson())
                .with("answer", document.answer)
                .with("findings", SummaryFile.findingsAsJson(document.findings));
        fields.putAll(document.json);
        return Json.toIndentedText(fields);
    }
}
