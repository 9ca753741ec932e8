package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.internal.Flags;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A report: the answer, the findings, and then the evidence. Every string in it is plain text. */
public final class Document {
    public static final List<String> FORMATS = List.of("text", "markdown", "csv", "json", "html");

    /** What its JSON is called. */
    public final String kind;

    public final String title;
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

    public Document(String kind, String title) {
        this.kind = kind;
        this.title = title;
    }

    /** The format that a file's name asks for. */
    public static Optional<String> formatOf(Path file) {
        String ending = file.toString().toLowerCase(Locale.ROOT).replaceFirst("(?s).*\\.", "");
        return Optional.of(
                        Map.of("txt", "text", "md", "markdown", "htm", "html").getOrDefault(ending, ending))
                .filter(FORMATS::contains);
    }

    public String render(String format) {
        return switch (Flags.oneOf("the format", format, FORMATS.toArray(String[]::new))) {
            case "text" -> PlainFormats.text(this);
            case "markdown" -> PlainFormats.markdown(this);
            case "csv" -> PlainFormats.csv(this);
            case "json" -> PlainFormats.json(this);
            default -> HtmlPage.of(this);
        };
    }
}
