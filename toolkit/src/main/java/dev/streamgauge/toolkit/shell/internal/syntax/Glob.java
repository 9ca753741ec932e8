package dev.streamgauge.toolkit.shell.internal.syntax;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Matches text against a shell pattern with {@code *}, {@code ?} and {@code [...]}, as in {@code case} and parameter
 * expansion. A backslash quotes the character after it.
 */
public final class Glob {
    /** This stands for a star, and is recognized by its identity. */
    @SuppressWarnings("UnnecessaryLambda")
    private static final IntPredicate ANY_TEXT = letter -> true;

    /** Each part matches one character, apart from {@link #ANY_TEXT}. */
    private final List<IntPredicate> parts;

    private Glob(List<IntPredicate> parts) {
        this.parts = parts;
    }

    /**
     * Parses a pattern. The result is empty if it has a named class, an extended pattern or quoting within brackets,
     * which are not supported.
     */
    public static Optional<Glob> of(String pattern) {
        List<IntPredicate> parts = new ArrayList<>();
        for (int at = 0; at < pattern.length(); at++) {
            char next = pattern.charAt(at);
            int close = -1;
            if (next == '[') {
                boolean isNegated = pattern.startsWith("!", at + 1) || pattern.startsWith("^", at + 1);
                close = pattern.indexOf(']', at + (isNegated ? 3 : 2));
            }
            if (next == '('
                    || (next == '\\' && at + 1 == pattern.length())
                    || (close > 0 && pattern.substring(at + 1, close).matches("(?s).*[\\[\\\\].*"))) {
                return Optional.empty();
            } else if (close > 0) {
                parts.add(oneOf(pattern.substring(at + 1, close)));
                at = close;
            } else if (next == '*') {
                parts.add(ANY_TEXT);
            } else {
                char wanted = next == '\\' ? pattern.charAt(++at) : next;
                parts.add(letter -> next == '?' || letter == wanted);
            }
        }
        return Optional.of(new Glob(parts));
    }

    private static IntPredicate oneOf(String typed) {
        boolean isNegated = typed.startsWith("!") || typed.startsWith("^");
        BitSet letters = new BitSet();
        for (int at = isNegated ? 1 : 0; at < typed.length(); at++) {
            char from = typed.charAt(at);
            if (at + 2 < typed.length() && typed.charAt(at + 1) == '-') {
                at += 2;
            }
            letters.set(from, Math.max(from, typed.charAt(at) + 1));
        }
        return letter -> letters.get(letter) != isNegated;
    }

    public boolean matches(String text) {
        int part = 0;
        int lastStar = -1;
        for (int at = 0, retryAt = 0; at < text.length(); ) {
            if (part < parts.size() && parts.get(part).equals(ANY_TEXT)) {
                lastStar = part++;
                retryAt = at;
            } else if (part < parts.size() && parts.get(part).test(text.charAt(at))) {
                part++;
                at++;
            } else if (lastStar >= 0) {
                part = lastStar + 1;
                at = ++retryAt;
            } else {
                return false;
            }
        }
        return parts.subList(part, parts.size()).stream().allMatch(ANY_TEXT::equals);
    }
}
