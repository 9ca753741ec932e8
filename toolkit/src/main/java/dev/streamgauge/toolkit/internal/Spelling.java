package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Suggests what a misspelt name was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** "did you mean x? It takes a, b, x", or only the list if nothing is near. */
    public static String advice(String typed, Collection<String> known) {
        String all = Text.oneLine(String.join(", ", known), 400);
        return nearest(typed, known)
                .map(name -> "did you mean " + name + "? The choices are " + all)
                .orElse("use one of " + all);
    }

    public static Optional<String> nearest(String typed, Collection<String> known) {
        return known.stream()
                .min(Comparator.comparingInt(name -> distance(typed, name)))
                .filter(name -> distance(typed, name) <= Math.max(1, Math.min(3, name.length() / 3)));
    }

    /** Edits between the two, a swap of neighbours being one. Letter case and separators are free. */
    public static int distance(String typed, String known) {
        String a = plain(Text.oneLine(typed, 200));
        String b = plain(known);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                edits[i][j] = i == 0 || j == 0
                        ? i + j
                        : Math.min(
                                edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1),
                                1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    }
}
