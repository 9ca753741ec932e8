package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A report: what was measured, the verdict, the answer, the findings, and then the evidence. Every string in it is plain text. */
public final class Document {

    private static final int MAX_CHECKS_SHOWN = 5;

    /** What its JSON is called. */
    public final String kind;

    public String title;

    /** What was measured, by what each fact is of. */
    public final Map<String, String> facts = new LinkedHashMap<>();

    public Verdicts verdicts = Verdicts.NONE;

    public final List<String> answer = new ArrayList<>();
    public final List<Finding> findings = new ArrayList<>();
    public final List<Chart> charts = new ArrayList<>();
    public final List<Table> tables = new ArrayList<>();

    /** By the run that each repeats. */
    public final Map<String, String> commands = new LinkedHashMap<>();

    /** For programs: every figure, unrounded. */
    public final Map<String, @Nullable Object> json = new LinkedHashMap<>();

    /** For spreadsheets: a header and rows, of strings, numbers and nulls. */
    public final List<List<@Nullable Object>> csv = new ArrayList<>();

    /** For dashboards: the main figures of each clean point. */
    public final List<Figure> figures = new ArrayList<>();

    public record Figure(String point, Metric metric, Estimate estimate) {}

    public Document(String kind, String title) {
        this.kind = kind;
        this.title = title;
    }

    /** A headline, and the first failures; empty if nothing was judged. */
    List<String> verdictLines() {
        List<Verdicts.Line> failed = verdicts.having(Verdicts.Status.FAIL);
        int checks = failed.size() + verdicts.having(Verdicts.Status.PASS).size();
        if (checks == 0) {
            return List.of();
        }
        String headline = failed.isEmpty()
                ? "Passed: " + Text.count(checks, "check") + " held."
                : "Failed: " + failed.size() + " of " + Text.count(checks, "check") + " did not hold.";
        List<Verdicts.Line> shown = failed.isEmpty() ? verdicts.having(Verdicts.Status.PASS) : failed;
        return Copies.joined(
                List.of(headline),
                shown.stream()
                        .limit(MAX_CHECKS_SHOWN)
                        .map(line -> Text.oneLine(line.text().replace("\n", ";"), 600))
                        .toList(),
                shown.size() > MAX_CHECKS_SHOWN
                        ? List.of("There are " + (shown.size() - MAX_CHECKS_SHOWN) + " more.")
                        : List.of());
    }

    /** A table with no rows is left out. */
    public void add(Table table) {
        if (!table.rows().isEmpty()) {
            tables.add(table);
        }
    }

    /** Adds the findings of one part of the report, each beginning with the name of that part. */
    public void add(String part, List<Finding> found) {
        found.forEach(finding -> findings.add(Summaries.reworded(finding, part + ": " + finding.message())));
    }

    public void addCsv(@Nullable Object... row) {
        csv.add(Arrays.asList(row));
    }
}
