package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Suggests the known name that is closest to a misspelt one, for error messages. */
public final class Spelling {
    private Spelling() {}

    /** Returns advice that lists the known names, and starts with "did you mean" if one of them is close. */
    public static String advice(String typed, Collection<String> known) {
        String all = Text.oneLine(String.join(", ", known), Integer.MAX_VALUE);
        return nearest(typed, known)
                .map(name -> "did you mean " + name + "? The choices are " + all)
                .orElse("use one of " + all);
    }

    public static Optional<String> nearest(String typed, Collection<String> known) {
        return known.stream()
                .min(Comparator.comparingInt(name -> distance(typed, name)))
                .filter(name -> distance(typed, name) <= Math.max(1, Math.min(3, name.length() / 3)));
    }

    /**
     * Returns the edit distance, in which swapping two neighbours is one edit. Letter case and separators are ignored.
     */
    public static int distance(String typed, String known) {
        return new DamerauLevenshteinDistance().apply(normalized(Text.oneLine(typed, 200)), normalized(known));
    }

    private static String normalized(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    }
}
