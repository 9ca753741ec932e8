package dev.streamgauge.toolkit.shell.internal.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds where a word, a quotation or an expansion ends in a script's text. The parser and the expansions share it. */
public final class WordScanner {
    static final Pattern PLACEHOLDER = Pattern.compile("<[A-Za-z][\\w /.-]{0,60}(?<! )>");
    static final int MAX_DEPTH = 100;

    private static final Pattern ARRAY_START = Pattern.compile("\\w{1,256}\\+?=\\(");

    private final String text;
    private final IntUnaryOperator lineAt;

    /** This is the furthest position that was scanned. After a failure it can be far beyond the parser's position. */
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
        int at = from;
        if (array.lookingAt()) {
            at = endOfBrackets(array.end() - 1, 0);
        } else if (startsProcess(from)) {
            at = endOfBrackets(from + 1, 0);
        }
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

    /** Returns whether a process substitution starts here. */
    boolean startsProcess(int at) {
        return text.startsWith("<(", at) || text.startsWith(">(", at);
    }

    /** Returns whether a continuation's backslash has spaces after it, which pasting often leaves. */
    private boolean isSpacedContinuation(int at) {
        return text.charAt(at) == '\\' && endOfContinuation(at) > at + 2;
    }

    /** Returns the position after a backslash that ends its line, or -1 if the backslash does not end its line. */
    int endOfContinuation(int backslash) {
        int at = backslash + 1;
        while (at < text.length() && isBlank(text.charAt(at))) {
            at++;
        }
        if (at == text.length()) {
            return at;
        }
        return text.charAt(at) == '\n' ? at + 1 : -1;
    }

    /** Returns the end of one character, or of the escape, quotation or expansion that starts with it. */
    public int endOfPiece(int at, int depth) {
        if (depth > MAX_DEPTH) {
            throw new ScriptException(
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

    /** Returns the end of {@code $'...'}, in which a backslash quotes the next character. */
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
            if (next == '(' && open == '(') {
                unclosed++;
            } else if (next == close) {
                unclosed--;
            }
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

    private ScriptException neverClosed(int start) {
        return new ScriptException(lineAt.applyAsInt(start), "the " + text.charAt(start) + " is never closed");
    }

    /** Returns the words of an array's list, as they were typed. */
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
