package dev.streamgauge.toolkit.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a setting's text, such as a server's arguments, into words as a POSIX shell would. It refuses syntax that
 * needs a real shell, such as pipes and variables.
 */
public final class ShellLine {
    private static final Pattern BACKGROUND = Pattern.compile("[ \\t]*(#.*)?(\\n|\\z)");
    private static final Pattern CONTINUATION = Pattern.compile("[ \\t]*+(\\n|\\z)");

    private final String text;
    private final List<String> words = new ArrayList<>();
    private final StringBuilder word = new StringBuilder();
    private boolean inWord;
    private int position;

    private ShellLine(String text) {
        this.text = text;
    }

    public static List<String> split(String text) {
        ShellLine line = new ShellLine(text);
        while (line.position < text.length()) {
            line.step();
        }
        line.endWord();
        return line.words;
    }

    private void step() {
        char next = text.charAt(position++);
        switch (next) {
            case '\n', ' ', '\t', '\u00a0' -> endWord();
            case '\\' -> escape();
            case '\'', '"' -> quoted(next);
            case '&' -> {
                // A trailing & is harmless, because we run the server in the background anyway.
                if (!BACKGROUND.matcher(text).region(position, text.length()).lookingAt()) {
                    throw refusal("the & needs a shell");
                }
            }
            case ';', '$', '|', '<', '>', '(', ')', '`', '*' -> throw refusal("the " + next + " needs a shell");
            case '\u201c', '\u201d', '\u2018', '\u2019', '\u2013', '\u2014' ->
                throw refusal("the " + next + " looks like a word processor's quote or dash");
            default -> plain(next);
        }
    }

    private void plain(char next) {
        if (next == '#' && !inWord) {
            int end = text.indexOf('\n', position) < 0 ? text.length() : text.indexOf('\n', position);
            // In folded YAML a comment would swallow the lines after it.
            if (text.substring(position, end).contains(" -")) {
                throw refusal("the # would hide the flags after it");
            }
            position = end;
        } else if (next == '~'
                && (!inWord || (word.length() < 256 && word.toString().matches("\\w+=")))) {
            throw refusal("the ~ needs a shell");
        } else {
            append(next);
        }
    }

    private void escape() {
        // Pasting often leaves spaces after a continuation's backslash.
        Matcher continuation = CONTINUATION.matcher(text).region(position, text.length());
        if (!continuation.lookingAt()) {
            append(text.charAt(position++));
            return;
        }
        if (continuation.start(1) > position) {
            endWord();
        }
        position = continuation.end();
    }

    private void quoted(char quote) {
        inWord = true;
        while (position < text.length()) {
            char next = text.charAt(position++);
            if (next == quote) {
                return;
            } else if (quote == '"'
                    && next == '\\'
                    && position < text.length()
                    && "\\\"$`\n".indexOf(text.charAt(position)) >= 0) {
                word.append(String.valueOf(text.charAt(position++)).replace("\n", ""));
            } else if (quote == '"' && (next == '$' || next == '`')) {
                throw refusal("the " + next + " needs a shell");
            } else {
                append(next);
            }
        }
        throw refusal("the " + quote + " is never closed");
    }

    private void append(char next) {
        inWord = true;
        word.append(next);
    }

    private void endWord() {
        if (inWord) {
            words.add(word.toString());
        }
        word.setLength(0);
        inWord = false;
    }

    private static IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException(why + "; remove it, or put it in single quotes");
    }
}
