package dev.streamgauge.toolkit.document.internal;

import dev.streamgauge.internal.setting.SettingValues;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * Lists the formats in which a {@link Document} can be written. It finds a format by its name or by a file's extension,
 * and writes a document in that format.
 */
public enum Format {
    TEXT("txt|text", PlainFormats::text),
    MARKDOWN("md|markdown", PlainFormats::markdown),
    CSV("csv", PlainFormats::csv),
    JSON("json", PlainFormats::json),
    HTML("html?", HtmlPage::of),
    SUMMARY("", CiFormats::summary),
    JUNIT("xml", CiFormats::junit),
    BENCHER("", CiFormats::bencher),
    JMH("", JmhJson::of),
    GITHUB_BIGGER("", document -> CiFormats.github(document, true)),
    GITHUB_SMALLER("", document -> CiFormats.github(document, false));

    private final String extensions;

    @SuppressWarnings("ImmutableEnumChecker") // Each is a reference to a static method.
    private final Function<Document, String> writer;

    Format(String extensions, Function<Document, String> writer) {
        this.extensions = extensions;
        this.writer = writer;
    }

    public static Format named(String setting, String name) {
        List<String> names = List.of(values()).stream()
                .map(format -> format.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        return values()[names.indexOf(SettingValues.oneOf(setting, name, names))];
    }

    /** Returns the format that a file's extension asks for. */
    public static Optional<Format> of(Path file) {
        return Arrays.stream(values())
                .filter(format -> !format.extensions.isEmpty()
                        && file.toString().matches("(?is)(.*\\.)?(" + format.extensions + ")"))
                .findFirst();
    }

    public String write(Document document) {
        return writer.apply(document);
    }
}
