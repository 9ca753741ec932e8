package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.bench.Estimate;
import dev.streamgauge.bench.Point;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds the content of a report in no particular format: what was measured, the verdict, the answer, the findings, and
 * the charts and tables. The report classes fill it and a {@link Format} writes it. It also words the verdict's
 * headline, and picks the checks that are shown under it. Every string in it is plain text.
 */
public final class Document {

    private static final int MAX_CHECKS_SHOWN = 5;
    private static final int MAX_CHECK_LENGTH = 1200;

    /** The JSON output states this as its kind. */
    public final String kind;

    public String title;

    /** These describe what was measured, under labels such as "Model". */
    public final Map<String, String> facts = new LinkedHashMap<>();

    public Verdicts verdicts = Verdicts.NONE;

    public final List<String> answer = new ArrayList<>();
    public final List<Finding> findings = new ArrayList<>();
    /** Chooses the findings that could have changed the answer. A page shows those beside the answer, and the others at its end. */
    public Predicate<Finding> bearsOnAnswer = Finding::isWarning;

    /** Whether the first table gives the reason for the answer, so that a page shows it above the charts. */
    public boolean leadsWithTable;

    public final List<Chart> charts = new ArrayList<>();
    public final List<Table> tables = new ArrayList<>();

    /** These commands repeat the runs. Each is kept under the description of its run. */
    public final Map<String, String> commands = new LinkedHashMap<>();

    /** The JSON output adds these fields, which hold every figure unrounded. */
    public final Map<String, @Nullable Object> json = new LinkedHashMap<>();

    /** The CSV output consists of this header and these rows. Each cell is a string, a number or null. */
    public final List<List<@Nullable Object>> csv = new ArrayList<>();

    /** The dashboard formats write these, which are the main figures of each clean point. */
    public final List<Figure> figures = new ArrayList<>();

    /** {@code point} is a name that stays the same from one night to the next, and {@code data} has the runs behind the figure. */
    public record Figure(String point, Metric metric, Estimate estimate, Point data) {}

    public Document(String kind, String title) {
        this.kind = kind;
        this.title = title;
    }

    /**
     * Returns a headline followed by the first few failed checks, or passed checks if none failed. The list is empty if
     * nothing was judged.
     */
    List<String> verdictLines() {
        int checks =
                verdicts.lines().size() - verdicts.having(Verdicts.Status.NOTE).size();
        if (checks == 0) {
            return List.of();
        }
        List<Verdicts.Line> allowed = verdicts.having(Verdicts.Status.ALLOWED);
        List<Verdicts.Line> shown = verdicts.notPassed();
        String headline = "Failed: " + verdicts.having(Verdicts.Status.FAIL).size() + " of "
                + Text.count(checks, "check") + " did not hold.";
        if (verdicts.isUndecided()) {
            headline = "Undecided: " + shown.size() + " of " + Text.count(checks, "check")
                    + " could not be shown to hold or to fail.";
        } else if (verdicts.passed()) {
            shown = Copies.joined(allowed, verdicts.having(Verdicts.Status.PASS));
            headline = allowed.isEmpty()
                    ? "Passed: " + Text.count(checks, "check") + " held."
                    : "Passed, since undecided checks are allowed: " + allowed.size() + " of "
                            + Text.count(checks, "check") + " may not hold.";
        }
        List<String> lines = new ArrayList<>(List.of(headline));
        shown.stream()
                .limit(MAX_CHECKS_SHOWN)
                .forEach(line -> lines.add((line.status() == Verdicts.Status.UNDECIDED && !verdicts.isUndecided()
                                ? "Undecided: "
                                : "")
                        + Text.oneLine(
                                line.text()
                                        .lines()
                                        .filter(part -> !answer.contains(part.strip()))
                                        .collect(Collectors.joining(";")),
                                MAX_CHECK_LENGTH)));
        if (shown.size() > MAX_CHECKS_SHOWN) {
            lines.add("There are " + (shown.size() - MAX_CHECKS_SHOWN) + " more.");
        }
        return lines;
    }

    /** Adds a table, unless it has no rows. */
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
