package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.toolkit.shell.internal.syntax.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Joins the parts of one expanded word, or splits them into fields at the characters of IFS. Each part records how it
 * was quoted, which decides whether it is split.
 */
final class Fields {
    /**
     * JSON, URLs and flags may have wildcard characters, but no file is named like them, so a shell leaves them as they
     * are.
     */
    private static final Pattern NO_FILE_NAME = Pattern.compile("(?s)[-{].*|.*(\"|://).*|\\[\\d+(,\\d+)+]");

    private static final Pattern WILDCARD = Pattern.compile("[*?]|\\[[^]\\[]*+]");

    enum Quoting {
        QUOTED,
        /** The text was typed without quotes, so its wildcards count but it is not split. */
        TYPED,
        /** The text is the result of an unquoted expansion. */
        EXPANDED,
        /** The part separates two items of an array. Its text joins them where the word is not split. */
        BETWEEN_ITEMS,
        /** The part stands for a quoted array with no items. */
        NO_ITEMS
    }

    record Part(String text, Quoting quoting) {}

    private final List<String> fields = new ArrayList<>();
    private final StringBuilder field = new StringBuilder();
    private final StringBuilder unquoted = new StringBuilder();
    private final @Nullable Supplier<String> fileNames;
    private boolean isInField;
    private boolean isAfterSpace;

    private Fields(@Nullable Supplier<String> fileNames) {
        this.fileNames = fileNames;
    }

    /** Joins the parts without splitting them, as in an assignment. */
    static String joined(List<Part> parts) {
        return parts.stream().map(Part::text).collect(Collectors.joining());
    }

    /**
     * Joins the parts into a pattern for {@link Glob}, with a backslash before each special character that was quoted.
     */
    static String pattern(List<Part> parts) {
        return parts.stream()
                .map(part -> part.quoting == Quoting.QUOTED
                        ? part.text.replaceAll("[-\\\\*?\\[\\]!^(]", "\\\\$0")
                        : part.text)
                .collect(Collectors.joining());
    }

    /**
     * Splits the parts into fields. {@code fileNames} gives the replacement for a field with wildcards, and is null if
     * globbing is off.
     */
    static List<String> split(List<Part> parts, String separators, @Nullable Supplier<String> fileNames) {
        Fields result = new Fields(fileNames);
        for (Part part : parts) {
            switch (part.quoting) {
                case QUOTED, TYPED -> result.append(part.text, part.quoting == Quoting.TYPED);
                case EXPANDED -> part.text.chars().forEach(letter -> result.appendOrSplit((char) letter, separators));
                case BETWEEN_ITEMS -> result.endField();
                case NO_ITEMS -> {}
            }
        }
        result.endField();
        return result.fields;
    }

    private void append(String text, boolean isUnquoted) {
        field.append(text);
        if (isUnquoted) {
            unquoted.append(text);
        }
        isInField = true;
        isAfterSpace = false;
    }

    /** Spaces around a separator count as one with it, and two separators that are not spaces have an empty field between them. */
    private void appendOrSplit(char letter, String separators) {
        if (separators.indexOf(letter) < 0) {
            append(String.valueOf(letter), true);
        } else if (" \t\n".indexOf(letter) >= 0) {
            isAfterSpace |= isInField;
            endField();
        } else {
            isInField |= !isAfterSpace;
            endField();
            isAfterSpace = false;
        }
    }

    private void endField() {
        if (fileNames != null
                && WILDCARD.matcher(unquoted).find()
                && !NO_FILE_NAME.matcher(field).matches()) {
            fields.add(fileNames.get());
        } else if (isInField) {
            fields.add(field.toString());
        }
        field.setLength(0);
        unquoted.setLength(0);
        isInField = false;
    }
}
