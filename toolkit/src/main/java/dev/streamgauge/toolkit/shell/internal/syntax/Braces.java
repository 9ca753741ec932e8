package dev.streamgauge.toolkit.shell.internal.syntax;

import dev.streamgauge.internal.Copies;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Implements brace expansion, which turns {@code {a,b}} or {@code {1..4}} into several words before any other
 * expansion.
 */
public final class Braces {
    private static final int MAX_WORDS = 100_000;
    private static final int MAX_CHARACTERS = 1 << 22;
    private static final Pattern RANGE =
            Pattern.compile("(-?\\d{1,15}|[a-zA-Z])\\.\\.(-?\\d{1,15}|[a-zA-Z])(?:\\.\\.-?(\\d{1,15}))?");

    private final int line;
    private final List<String> words = new ArrayList<>();
    private long characters;

    private Braces(int line) {
        this.line = line;
    }

    /** Returns the words that a word expands to, or empty if they would be too many. */
    public static Optional<List<String>> expand(String word, int line) {
        if (word.indexOf('{') < 0) {
            return Optional.of(List.of(word));
        }
        Braces braces = new Braces(line);
        return braces.add(word, 0) ? Optional.of(braces.words) : Optional.empty();
    }

    private boolean add(String word, int depth) {
        characters += word.length();
        if (words.size() > MAX_WORDS || characters > MAX_CHARACTERS || depth > WordScanner.MAX_DEPTH) {
            return false;
        }
        WordScanner scanner = new WordScanner(word, position -> line);
        for (int open = 0; open < word.length(); open = scanner.endOfPiece(open, 0)) {
            List<Integer> separators = word.charAt(open) == '{' ? separators(word, open, scanner) : List.of();
            List<String> items = separators.isEmpty() ? List.of() : items(word, separators);
            if (characters > MAX_CHARACTERS) {
                return false;
            } else if (!items.isEmpty()) {
                String before = word.substring(0, open);
                String after = word.substring(separators.get(separators.size() - 1) + 1);
                return items.stream().allMatch(item -> add(before + item + after, depth + 1));
            }
        }
        return words.add(word);
    }

    /**
     * Returns the positions of an opening brace, of its own commas and of its closing brace. The list is empty if the
     * brace is never closed.
     */
    private List<Integer> separators(String word, int open, WordScanner scanner) {
        List<Integer> positions = new ArrayList<>(List.of(open));
        for (int at = open + 1, unclosed = 1; at < word.length(); at = scanner.endOfPiece(at, 0)) {
            char next = word.charAt(at);
            characters++;
            if (next == '{') {
                unclosed++;
            } else if (next == '}') {
                unclosed--;
            }
            if (unclosed == 0) {
                return Copies.plus(positions, at);
            } else if (unclosed == 1 && next == ',') {
                positions.add(at);
            }
        }
        return List.of();
    }

    private static List<String> items(String word, List<Integer> separators) {
        List<String> items = IntStream.range(1, separators.size())
                .mapToObj(i -> word.substring(separators.get(i - 1) + 1, separators.get(i)))
                .toList();
        return items.size() > 1 ? items : range(items.get(0));
    }

    private static List<String> range(String text) {
        Matcher range = RANGE.matcher(text);
        if (!range.matches()) {
            return List.of();
        }
        String first = range.group(1);
        String last = range.group(2);
        boolean areLetters = (first + last).matches("[a-z]{2}|[A-Z]{2}");
        if (!areLetters && !(first + last).matches("[-\\d]+")) {
            return List.of();
        }
        long from = areLetters ? first.charAt(0) : Long.parseLong(first);
        long to = areLetters ? last.charAt(0) : Long.parseLong(last);
        long step = Math.max(1, range.group(3) == null ? 1 : Long.parseLong(range.group(3))) * (to < from ? -1 : 1);
        boolean isPadded = first.matches("-?0\\d+") || last.matches("-?0\\d+");
        String format = "%0" + (isPadded ? Math.max(first.length(), last.length()) : 1) + "d";
        return LongStream.rangeClosed(0, Math.min(MAX_WORDS + 1, (to - from) / step))
                .map(i -> from + i * step)
                .mapToObj(value ->
                        areLetters ? Character.toString((int) value) : String.format(Locale.ROOT, format, value))
                .toList();
    }
}
