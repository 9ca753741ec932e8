package dev.streamgauge.toolkit.shell.internal.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds where a word, a quotation or an expansion ends. */
public final class WordScanner {
    static final Pattern PLACEHOLDER = Pattern.compile("<[A-Za-z][\\w /.-]{0,60}(?<! )>");
    static final int MAX_DEPTH = 100;

    private static final Pattern ARRAY_START = Pattern.compile("\\w{1,256}\\+?=\\(");

    private final String text;
    private final IntUnaryOperator lineAt;

    /** How far it has looked, which a failure can make much further than it has come. */
    int furthest;

    public WordScanner(String text, IntUnaryOperator lineAt) {
        this.text = text;
        this.lineAt = lineAt;
    }

    static boolean isBlank(char letter) {
        return letter == ' ' || letter == '\t' || letter == '\u00a0';
    }

    int endOfWord(int from) {
        Matcher array = ARRAY_START.matcher(text).region(from, text.length());
        int at = array.lookingAt()
                ? endOfBrackets(array.end() - 1, 0)
                : startsProcess(from) ? endOfBrackets(from + 1, 0) : from;
        while (at < text.length()) {
            char next = text.charAt(at);
            Matcher placeholder = next == '<' ? PLACEHOLDER.matcher(text).region(at, text.length()) : null;
            if (placeholder != null && placeholder.lookingAt()) {
                at = placeholder.end();
            } else if (isBlank(next) || "\n;&|<>()".indexOf(next) >= 0 || isSpacedContinuation(at)) {
                break;
            } else {
                int end = text.startsWith("$'", at) ? endOfEscapedText(at) : endOfPiece(at, 0);
                // In "don't" the apostrophe would otherwise pair with one many lines on.
                if (end > at + 2
                        && next != '$'
                        && at > from
                        && Character.isLetterOrDigit(text.charAt(at - 1))
                        && lineAt.applyAsInt(end - 1) > lineAt.applyAsInt(at)) {
                    throw neverClosed(at);
                }
                at = end;
            }
        }
        return at;
    }

    /** Whether a process substitution starts here. */
    boolean startsProcess(int at) {
        return text.startsWith("<(", at) || text.startsWith(">(", at);
    }

    /** Pasting often leaves spaces after a continuation's backslash. */
    private boolean isSpacedContinuation(int at) {
        return text.charAt(at) == '\\' && endOfContinuation(at) > at + 2;
    }

    /** The place after a backslash that ends its line; -1 if it does not. */
    int endOfContinuation(int backslash) {
        int at = backslash + 1;
        while (at < text.length() && isBlank(text.charAt(at))) {
            at++;
        }
        return at == text.length() ? at : text.charAt(at) == '\n' ? at + 1 : -1;
    }

    /** Of one character, or of the escape, quotation or expansion that starts with it. */
    public int endOfPiece(int at, int depth) {
        if (depth > MAX_DEPTH) {
            throw new ScriptFault(
                    lineAt.applyAsInt(at),
                    "quotes and brackets are nested more than " + MAX_DEPTH + " deep, which is the limit");
        }
        return switch (text.charAt(at)) {
            case '\\' -> Math.min(text.length(), at + 2);
            case '\'', '"', '`' -> endOfQuotation(at, depth);
            case '$' ->
                text.startsWith("(", at + 1) || text.startsWith("{", at + 1)
                        ? endOfBrackets(at + 1, depth + 1)
                        : at + 1;
            default -> at + 1;
        };
    }

    /** Of {@code $'...'}, in which a backslash quotes the next character. */
    public int endOfEscapedText(int dollar) {
        int at = dollar + 2;
        while (at < text.length() && text.charAt(at) != '\'') {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        return closed(dollar + 1, at);
    }

    private int endOfQuotation(int start, int depth) {
        char quote = text.charAt(start);
        int at = start + 1;
        while (at < text.length() && text.charAt(at) != quote) {
            char next = text.charAt(at);
            boolean nests = quote != '\'' && (next == '\\' || (quote == '"' && (next == '$' || next == '`')));
            at = nests ? endOfPiece(at, depth + 1) : at + 1;
        }
        return closed(start, at);
    }

    int endOfBrackets(int start, int depth) {
        char open = text.charAt(start);
        char close = open == '(' ? ')' : '}';
        int at = start + 1;
        for (int unclosed = 1; at < text.length(); ) {
            char next = text.charAt(at);
            // The first closing brace ends an expansion, whatever opening ones stand before it.
            unclosed += next == '(' && open == '(' ? 1 : next == close ? -1 : 0;
            if (unclosed == 0) {
                break;
            }
            boolean isComment = open == '(' && next == '#' && Character.isWhitespace(text.charAt(at - 1));
            at = isComment ? endOfLine(at) : endOfPiece(at, depth);
        }
        return closed(start, at);
    }

    int endOfLine(int from) {
        int end = text.indexOf('\n', from);
        return end < 0 ? text.length() : end;
    }

    private int closed(int start, int at) {
        furthest = Math.max(furthest, at);
        if (at >= text.length()) {
            throw neverClosed(start);
        }
        return at + 1;
    }

    private ScriptFault neverClosed(int start) {
        return new ScriptFault(lineAt.applyAsInt(start), "the " + text.charAt(start) + " is never closed");
    }

    /** The words of an array's list, as they were typed. */
    public static List<String> wordsOf(String list, int line) {
        WordScanner scanner = new WordScanner(list, at -> line);
        List<String> words = new ArrayList<>();
        for (int at = 0; at < list.length(); ) {
            int end = list.charAt(at) == '#' ? scanner.endOfLine(at) : scanner.endOfWord(at);
            if (end > at && list.charAt(at) != '#') {
                words.add(list.substring(at, end));
            }
            at = Math.max(end, at + 1);
        }
        return words.stream().filter(word -> !word.equals("\\\n")).toList();
    }
}
