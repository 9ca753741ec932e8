package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.result.Finding;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * Writes a {@link Document} in the formats that CI systems read: a pull request comment, JUnit XML, and the JSON of
 * benchmark dashboards.
 */
final class CiFormats {
    private static final int MAX_LINES = 8;
    private static final int MAX_ROWS = 40;

    /** GitHub allows 65,536 characters in a comment, and the lines above the table use some of them. */
    private static final int MAX_TABLE_LENGTH = 30_000;

    private CiFormats() {}

    /** Writes a pull request comment with the verdict and the answer, and with the first table folded below them. */
    static String summary(Document document) {
        List<String> verdict = document.verdictLines();
        List<String> lines = new ArrayList<>(List.of(
                "### " + markdownLine(document.title + (verdict.isEmpty() ? "" : ". " + verdict.get(0))),
                "",
                markdownLine(PlainFormats.facts(document)),
                ""));
        List<Finding> warnings =
                document.findings.stream().filter(Finding::isWarning).toList();
        Stream.of(
                        document.verdicts.passed() ? List.<String>of() : verdict.subList(1, verdict.size()),
                        document.answer,
                        warnings.stream().map(Finding::toString).toList())
                .forEach(part -> part.stream().limit(MAX_LINES).forEach(line -> lines.add("- " + markdownLine(line))));
        if (warnings.size() > MAX_LINES) {
            lines.add("- The report has " + (warnings.size() - MAX_LINES) + " more warnings.");
        }
        if (!document.tables.isEmpty()) {
            Table whole = document.tables.get(0);
            Table table = new Table(
                    whole.title(),
                    whole.header(),
                    whole.labelColumns(),
                    new ArrayList<>(whole.rows()
                            .subList(0, Math.min(MAX_ROWS, whole.rows().size()))));
            while (!table.rows().isEmpty()
                    && String.join("\n", PlainFormats.markdown(table)).length() > MAX_TABLE_LENGTH) {
                table.rows().remove(table.rows().size() - 1);
            }
            String cut = table.rows().size() < whole.rows().size()
                    ? ": the first " + table.rows().size() + " of "
                            + whole.rows().size() + " rows"
                    : "";
            lines.addAll(Copies.joined(
                    List.of("", "<details><summary>" + table.title() + cut + "</summary>", ""),
                    PlainFormats.markdown(table),
                    List.of("", "</details>")));
        }
        return String.join("\n", lines) + "\n";
    }

    private static String markdownLine(String line) {
        return PlainFormats.escaped(Text.oneLine(line, 600));
    }

    /** Writes JUnit XML with one test case for each gate or objective of each point. */
    static String junit(Document document) {
        List<Verdicts.Line> checks = document.verdicts.lines().stream()
                .filter(line -> line.status() != Verdicts.Status.NOTE)
                .toList();
        if (checks.isEmpty()) {
            throw new IllegalArgumentException(
                    "JUnit XML holds verdicts, and nothing was judged here; use compare with --fail-on-regression, or report on the folder of a run with a gate or an objective");
        }
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", "streamgauge");
            xml.writeAttribute("tests", Integer.toString(checks.size()));
            xml.writeAttribute(
                    "failures", Integer.toString(document.verdicts.notPassed().size()));
            // Jenkins refuses a suite without this count.
            xml.writeAttribute("errors", "0");
            for (Verdicts.Line check : checks) {
                testCase(
                        xml, check, Text.join("", document.verdicts.having(Verdicts.Status.NOTE), note -> "\n" + note));
            }
            xml.writeEndDocument();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        return text + "\n";
    }

    private static void testCase(XMLStreamWriter xml, Verdicts.Line check, String advice) throws XMLStreamException {
        boolean hasFailed = check.status() == Verdicts.Status.FAIL || check.status() == Verdicts.Status.UNDECIDED;
        xml.writeCharacters("\n");
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", xmlSafe(check.point().isEmpty() ? "streamgauge" : check.point()));
        xml.writeAttribute("name", xmlSafe(check.check().isEmpty() ? "ran" : check.check()));
        xml.writeStartElement(hasFailed ? "failure" : "system-out");
        if (hasFailed) {
            xml.writeAttribute(
                    "message",
                    xmlSafe((check.status() == Verdicts.Status.FAIL ? "" : "Undecided: ")
                            + Text.firstLine(check.text())));
        }
        xml.writeCharacters(xmlSafe(check.text() + (hasFailed ? advice : "")));
        xml.writeEndElement();
        xml.writeEndElement();
    }

    /** Replaces the characters that XML cannot hold, even as escapes. */
    private static String xmlSafe(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\uFFFE\\uFFFF&&[^\\n]]", " ");
    }

    /** Writes the Bencher Metric Format, in which measures are named by slugs. */
    static String bencher(Document document) {
        Map<String, Json.Fields> benchmarks = new LinkedHashMap<>();
        for (Document.Figure figure : figuresOf(document)) {
            double mean = figure.estimate().mean();
            Json.Fields value = Json.object().with("value", mean);
            figure.estimate()
                    .error()
                    .ifPresent(error -> value.with("lower_value", mean - error).with("upper_value", mean + error));
            String slug = figure.metric()
                    .name()
                    .replaceAll("(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+", "-")
                    .toLowerCase(Locale.ROOT);
            benchmarks.computeIfAbsent(figure.point(), name -> Json.object()).put(slug, value);
        }
        return Json.toIndentedText(benchmarks);
    }

    /**
     * Writes the JSON of github-action-benchmark. One file holds either the metrics for which bigger is better or the
     * others.
     */
    static String github(Document document, boolean isBiggerBetter) {
        return Json.toIndentedText(figuresOf(document).stream()
                .filter(figure -> figure.metric().isHigherBetter() == isBiggerBetter)
                .map(figure -> {
                    Json.Fields fields = Json.object()
                            .with("name", figure.point() + " " + figure.metric())
                            .with("unit", figure.metric().unit())
                            .with("value", figure.estimate().mean());
                    figure.estimate().error().ifPresent(error -> fields.with("range", "\u00b1 " + Text.figure(error)));
                    return fields;
                })
                .toList());
    }

    static List<Document.Figure> figuresOf(Document document) {
        if (document.figures.isEmpty()) {
            throw new IllegalArgumentException(
                    "A dashboard takes the figures of clean points, and there are none here; use report or compare on results that have some");
        }
        return document.figures;
    }
}
