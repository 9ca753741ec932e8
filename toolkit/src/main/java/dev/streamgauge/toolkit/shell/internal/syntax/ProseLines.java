package dev.streamgauge.toolkit.shell.internal.syntax;

import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells the sentences and pasted output in a user's notes from the lines that are meant as shell commands.
 * {@link ScriptParser} may skip the former, but never the latter. It also removes the prompts from pasted terminal
 * text.
 */
final class ProseLines {
    private static final int MAX_CHECKED_LENGTH = 2000;
    private static final Pattern SENTENCE = Pattern.compile(
            "[A-Z][a-z]*(?:[,:.'\u2019][a-z]*)?(?:[ \\t]+[^(\\s]|\\z)|[-*>=+|\\d]|(?:source|exit)(?: [a-z]+){3}");
    private static final Pattern PROMPT =
            Pattern.compile("(?:\\([\\w.-]++\\) ?)?(?:\\[?[\\w.-]++@[\\w.-]++[: ][^$#]{0,200}+[$#]|\\$) ");
    private static final Pattern REDIRECTION_FIRST = Pattern.compile(">>?\\s*\\S+\\s*|\\d>.*");
    private static final Pattern CHAINS_A_CHANGE = Pattern.compile(
            "(?:;|&&|\\|\\|)\\s*(?:(?:export|unset|source) |[A-Z_][A-Z_\\d]*=)"
                    + "|(?:&&|\\|\\|) *+(?:\\w++\\+?=|\\(\\(|(?:exit|return|break|continue|cd|set|let|eval|read|shift|declare|local|:)(?:[\\s;]|$))");
    private static final Pattern COMPOUND = Pattern.compile(
            "(?s)(?:(?:.*[|&]\\s*)?(?:for|while|until)\\s.*;\\s*do\\b.*|if\\s.*;\\s*then\\b.*|do|then|fi|esac|case\\s+\\S+\\s+in\\b.*|for\\s*\\(\\(.*"
                    + "|(?:function\\s+)?[\\w-]+\\s*\\(\\)\\s*(?:[{(]|\\{\\s.*)?|function\\s+[\\w-]+\\s*(?:\\{.*)?|.*(?:&&|\\|\\|)\\s*[{(]"
                    + "|(?:export|declare|readonly)\\s+(?:-\\w+\\s+)?\\w+=.*|\\[\\[\\s.*\\s]].*)\\s*");
    private static final Pattern ASSIGNS = Pattern.compile("(?m)^\\s*+(?:export |unset |source |[A-Za-z_]\\w*+=)");

    private ProseLines() {}

    /**
     * Returns whether a line is prose, even if a shell could parse it. {@code functions} are the functions defined so
     * far.
     */
    static boolean isSentence(String line, Set<String> functions) {
        return SENTENCE.matcher(line).lookingAt()
                && !functions.contains(line.split("[\\s;&|]", 2)[0])
                && !REDIRECTION_FIRST.matcher(line).matches()
                && !CHAINS_A_CHANGE.matcher(line).find();
    }

    /**
     * Removes the prompts from pasted terminal text: the one before each command, and the > before each of its
     * continuation lines.
     */
    static String withoutPrompts(String note) {
        StringJoiner lines = new StringJoiner("\n");
        boolean followsPrompt = false;
        for (String line : note.split("\n", -1)) {
            Matcher prompt = PROMPT.matcher(line);
            boolean isPrompted = prompt.lookingAt();
            followsPrompt = isPrompted || (followsPrompt && line.startsWith("> "));
            if (isPrompted) {
                lines.add(line.substring(prompt.end()));
            } else if (followsPrompt) {
                lines.add(line.substring("> ".length()));
            } else {
                lines.add(line);
            }
        }
        return lines.toString();
    }

    /** Returns whether a line that could not be parsed was still meant as a shell command. */
    static boolean isMeantAsShell(String line) {
        return line.length() < MAX_CHECKED_LENGTH
                && (COMPOUND.matcher(line).matches()
                        || CHAINS_A_CHANGE.matcher(line).find());
    }

    /** Returns whether the lines between two brackets change a shell's variables, which pasted JSON does not. */
    static boolean assigns(String lines) {
        return ASSIGNS.matcher(lines).find();
    }

    static String withoutComments(String lines) {
        return lines.replaceAll("(?m)(^|\\s)#.*", "");
    }
}
