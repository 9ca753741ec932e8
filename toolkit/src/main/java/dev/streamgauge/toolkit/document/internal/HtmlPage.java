package dev.streamgauge.toolkit.document.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Version;
import dev.streamgauge.result.Finding;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Writes a {@link Document} as one HTML file. The file holds its own scripts, styles and data, and its content security
 * policy forbids it to fetch anything.
 */
final class HtmlPage {
    private static final int MAX_SHORT_LABEL_LENGTH = 18;
    private static final String CHART_JS = "/META-INF/resources/webjars/chart.js/4.5.1/";

    private final StringBuilder html = new StringBuilder();

    private HtmlPage() {}

    static String of(Document document) {
        Map<String, List<Object>> figures = new LinkedHashMap<>();
        document.charts.forEach(chart -> figures.computeIfAbsent(chart.title(), title -> new ArrayList<>())
                .add(chart.asJson()));
        String library = "/* " + resource(CHART_JS + "LICENSE.md") + "*/\n"
                + resource(CHART_JS + "dist/chart.umd.min.js").replaceFirst("//# sourceMappingURL=.*", "");
        String script = library + "\n" + resource("report.js");
        HtmlPage page = new HtmlPage();
        page.head(document.title, script);
        page.summary(document);
        Map<Boolean, List<Finding>> findings = document.findings.stream()
                .collect(Collectors.partitioningBy(
                        document.bearsOnAnswer.or(finding -> finding.kind().equals(Finding.Kind.SIMULATED))));
        page.findings("", requireNonNull(findings.get(true)));
        int leadingTables = document.leadsWithTable ? 1 : 0;
        document.tables.stream().limit(leadingTables).forEach(page::table);
        page.html.append("<div class=\"figures\">\n");
        figures.keySet()
                .forEach(title -> page.html.append("<figure><figcaption>" + element("h2", title)
                        + "</figcaption><div class=\"plot\"><canvas role=\"img\" aria-label=\"" + escaped(title)
                        + "\"></canvas></div></figure>\n"));
        page.html.append("</div>\n");
        document.tables.stream().skip(leadingTables).forEach(page::table);
        page.findings(element("h2", "Other findings"), requireNonNull(findings.get(false)));
        page.commands(document.commands);
        // Escape every "<", so that no text in the data can close the script element.
        page.html.append("<footer>Made by Streamgauge " + escaped(Version.current())
                + "</footer></main>\n<script id=\"figures\" type=\"application/json\">"
                + Json.toText(List.copyOf(figures.values())).replace("<", "\\u003c") + "</script>\n<script>" + script
                + "</script>\n</body></html>\n");
        return page.html.toString();
    }

    private void head(String title, String script) {
        html.append("""
                <!doctype html>
                <html lang="en"><head><meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
                <link rel="icon" href="data:,">
                %s
                <style>%s</style></head>
                <body><main>%s
                """.formatted(
                        Base64.getEncoder().encodeToString(DigestUtils.sha256(script)),
                        element("title", title),
                        resource("report.css"),
                        element("h1", title)));
    }

    private void summary(Document document) {
        html.append("<dl>\n");
        document.facts.forEach(
                (name, value) -> html.append("<div>" + element("dt", name) + element("dd", value) + "</div>"));
        html.append("</dl>\n");
        List<String> verdict = document.verdictLines();
        if (!verdict.isEmpty()) {
            html.append("<section class=\"verdict " + (document.verdicts.passed() ? "passed" : "failed") + "\">"
                    + element("b", verdict.get(0)));
            verdict.stream().skip(1).forEach(line -> html.append(element("p", line)));
            html.append("</section>\n");
        }
        html.append("<section class=\"answer\">\n");
        document.answer.forEach(line -> html.append(element("p", line)));
        html.append("</section>\n");
    }

    private void findings(String heading, List<Finding> findings) {
        if (findings.isEmpty()) {
            return;
        }
        html.append(heading + "<ul class=\"findings\">\n");
        for (Finding finding : findings) {
            html.append("<li class=\"" + (finding.isWarning() ? "warning" : "note") + "\">"
                    + element("b", (finding.isWarning() ? "Warning: " : "Note: ") + finding.kind())
                    + escaped(finding.message()) + "</li>\n");
        }
        html.append("</ul>\n");
    }

    private void table(Table table) {
        html.append(element("h2", table.title()) + "<div class=\"scroll\" tabindex=\"0\"><table><thead><tr>");
        for (int column = 0; column < table.header().size(); column++) {
            html.append("<th scope=\"col\"" + style(table, column) + ">"
                    + element("button", table.header().get(column)) + "</th>");
        }
        html.append("</tr></thead><tbody>\n");
        for (List<Table.Cell> row : table.rows()) {
            html.append(row.stream().anyMatch(Table.Cell::marksWinner) ? "<tr class=\"best\">" : "<tr>");
            for (int column = 0; column < row.size(); column++) {
                double order = row.get(column).order();
                boolean isShortLabel =
                        column < table.labelColumns() && row.get(column).text().length() <= MAX_SHORT_LABEL_LENGTH;
                html.append("<td" + (isShortLabel ? " class=\"short\"" : style(table, column))
                        + (Double.isNaN(order) ? "" : " data-order=\"" + order + "\"")
                        + ">"
                        + escaped(row.get(column).text())
                                .replaceFirst(" \\+/- (\\S+)$", " <small>&plusmn;&nbsp;$1</small>")
                        + "</td>");
            }
            html.append("</tr>\n");
        }
        html.append("</tbody></table></div>\n");
        table.footnote().ifPresent(note -> html.append(element("small", note)));
    }

    private static String style(Table table, int column) {
        return column < table.labelColumns() ? "" : " class=\"figure\"";
    }

    private void commands(Map<String, String> commands) {
        if (!commands.isEmpty()) {
            html.append(element("h2", "To run it again"));
        }
        commands.forEach((run, command) -> html.append("<details" + (commands.size() <= 2 ? " open>" : ">")
                + element("summary", run) + element("pre", command) + "</details>\n"));
    }

    private static String element(String tag, String text) {
        return "<" + tag + ">" + escaped(text) + "</" + tag + ">\n";
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replaceAll("[\\p{Cc}&&[^\\n\\t]]", " ");
    }

    /** Browsers turn CRLF into LF before they check a script's hash. */
    private static String resource(String name) {
        return InputFiles.resource(HtmlPage.class, name).replace("\r\n", "\n");
    }
}
