package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.Fields.Part;
import dev.streamgauge.toolkit.shell.internal.Fields.Quoting;
import dev.streamgauge.toolkit.shell.internal.syntax.Braces;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement;
import dev.streamgauge.toolkit.shell.internal.syntax.WordScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Applies bash's expansions to the words of one command: braces, tildes, variables, command substitution, arithmetic
 * and field splitting.
 */
final class Expander implements Parameters.Words {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+|[\\d@*#?$!-]");
    private static final Pattern ARRAY_ITEM = Pattern.compile("(\\w++)\\[([^]]*+)]");
    private static final Pattern ASSIGNMENT_START = Pattern.compile("[A-Za-z_]\\w*+\\+?=");
    private static final String TYPOGRAPHY = "\u201c\u201d\u2018\u2019\u2013\u2014";
    private static final int MAX_WORD_LENGTH = 1 << 20;

    private final Shell shell;
    private final int line;
    private final Parameters parameters;

    /** This is true once a command substitution has run, whose status becomes that of a line of assignments. */
    boolean hasSubstituted;

    private enum Context {
        UNQUOTED,
        DOUBLE_QUOTES,
        HERE_DOCUMENT
    }

    Expander(Shell shell, int line) {
        this.shell = shell;
        this.line = line;
        this.parameters = new Parameters(shell, this, line);
    }

    /** Expands words and splits them into fields, as for a command's arguments. */
    List<String> fields(List<String> words) {
        return fields(words, false);
    }

    /** Expands words into fields. If {@code isTest} is true, a variable that nothing sets is empty and not unknown. */
    List<String> fields(List<String> words, boolean isTest) {
        List<String> fields = new ArrayList<>();
        for (String typed : words) {
            for (String word : Braces.expand(typed, line)
                    .orElseGet(() -> List.of(unknownWords("its braces make too many words")))) {
                List<Part> parts = argument(word).stream()
                        .map(part -> beforeSplitting(part, isTest))
                        .toList();
                fields.addAll(Fields.split(
                        parts,
                        canSplit() ? shell.separators() : "",
                        shell.has(State.Option.NOGLOB)
                                ? null
                                : () -> unknownWords("it is a pattern that stands for files")));
                requireShort(fields.size());
            }
        }
        return fields;
    }

    private List<Part> argument(String word) {
        if (word.startsWith("<(") || word.startsWith(">(")) {
            shell.ignore(line, line - 1, word);
            return List.of(new Part(unknown("it is a pipe to another command"), Quoting.QUOTED));
        }
        Matcher assignment = ASSIGNMENT_START.matcher(word);
        return assignment.lookingAt()
                ? Copies.joined(
                        List.of(new Part(assignment.group(), Quoting.TYPED)),
                        parts(word.substring(assignment.end()), Context.UNQUOTED, true))
                : parts(word, false);
    }

    private Part beforeSplitting(Part part, boolean isTest) {
        String text = isTest ? shell.unknowns.withUnsetAsEmpty(part.text()) : part.text();
        if (part.quoting() == Quoting.EXPANDED) {
            return new Part(
                    canSplit() ? shell.unknowns.split(text) : unknownWords("the separators in IFS cannot be followed"),
                    part.quoting());
        }
        OptionalInt typographic = part.quoting() == Quoting.TYPED
                ? text.chars().filter(letter -> TYPOGRAPHY.indexOf(letter) >= 0).findFirst()
                : OptionalInt.empty();
        return new Part(
                typographic.isPresent()
                        ? unknown(
                                "the " + (char) typographic.getAsInt() + " looks like a word processor's quote or dash")
                        : text,
                part.quoting());
    }

    /** Returns false if IFS has a digit, which would split the marks of unknown values. */
    private boolean canSplit() {
        return shell.separators().chars().noneMatch(Character::isDigit);
    }

    /** Expands a word without splitting it, as for the subject of a {@code case}. */
    String value(String word) {
        return word.matches("(?s)[<>]\\(.*") ? Fields.joined(argument(word)) : Fields.joined(parts(word, false));
    }

    /** Expands the text after the = of an assignment. */
    String assignedValue(String word) {
        return Fields.joined(parts(word, Context.UNQUOTED, true));
    }

    String pattern(String word) {
        return Fields.pattern(parts(word, false));
    }

    String document(Statement.HereDocument document) {
        try {
            return document.expands()
                    ? Fields.joined(parts(document.text(), Context.HERE_DOCUMENT, false))
                    : document.text();
        } catch (ScriptException unclosedBracket) {
            if (unclosedBracket.needsValue
                    || shell.limits.isSpent()
                    || shell.recognizer.containsServerOrClient(document.text())) {
                throw unclosedBracket;
            }
            return unknown("its here-document cannot be read");
        }
    }

    String key(Variable array, String subscript) {
        return parameters.key(array, subscript);
    }

    /**
     * Evaluates an arithmetic expression. Bash abandons a whole loop or function at an error in one, so an unsupported
     * expression calls {@link Shell#loseTrack}.
     */
    @Override
    public String arithmetic(String expression) {
        String plain = ARRAY_ITEM
                .matcher(Fields.joined(parts(expression, true)))
                .replaceAll(item -> Matcher.quoteReplacement(numberIn(item.group())));
        return Arithmetic.of(
                        plain,
                        this::numberIn,
                        (name, value) -> shell.assign(line, name, value),
                        shell.unknowns::numberFrom)
                .orElseGet(() -> shell.loseTrack(line, "only valid arithmetic on whole numbers is worked out")
                        .code());
    }

    private String numberIn(String variable) {
        String value = Fields.joined(parameters.expand(variable, true));
        return value.isBlank() ? "0" : value;
    }

    @Override
    public List<Part> parts(String word, boolean isQuoted) {
        return parts(word, isQuoted ? Context.DOUBLE_QUOTES : Context.UNQUOTED, false);
    }

    private List<Part> parts(String word, Context context, boolean isAssigned) {
        List<Part> parts = new ArrayList<>();
        shell.limits.nested(line, word.length(), () -> {
            WordScanner scanner = new WordScanner(word, position -> line);
            long length = 0;
            for (int at = 0, counted = 0; at < word.length(); ) {
                boolean mayBeHome =
                        context == Context.UNQUOTED && (at == 0 || (isAssigned && word.charAt(at - 1) == ':'));
                if (word.charAt(at) == '$') {
                    at = expandDollar(word, at, scanner, context, parts);
                } else if (word.charAt(at) == '~' && mayBeHome) {
                    at = expandTilde(word, at, parts);
                } else {
                    at = expandPiece(word, at, scanner, context, parts);
                }
                for (; counted < parts.size(); counted++) {
                    length += parts.get(counted).text().length();
                }
                requireShort(length);
            }
            shell.limits.spend(line, length);
        });
        return parts;
    }

    private int expandTilde(String word, int at, List<Part> parts) {
        boolean isOwn = at + 1 == word.length() || word.charAt(at + 1) == '/';
        String home = isOwn ? shell.variables().get("HOME").value() : null;
        parts.add(new Part(
                home != null ? home : unknown("that ~ stands for a folder that is not known"), Quoting.QUOTED));
        return at + 1;
    }

    /**
     * Adds the escape, quotation or run of plain text at this position to the parts, and returns where the next piece
     * starts.
     */
    private int expandPiece(String word, int at, WordScanner scanner, Context context, List<Part> parts) {
        char next = word.charAt(at);
        boolean isQuoted = context != Context.UNQUOTED;
        boolean isPlain = (isQuoted && next == '\'') || (context == Context.HERE_DOCUMENT && next == '"');
        int end = isPlain ? at + 1 : scanner.endOfPiece(at, 0);
        String inside = word.substring(at + 1, Math.max(at + 1, end - 1));
        if (next == '\\') {
            String quoted = word.substring(at + 1, end);
            boolean keepsBackslash = quoted.isEmpty()
                    || (isQuoted && !(context == Context.HERE_DOCUMENT ? "\\$`" : "\\$`\"").contains(quoted));
            if (!quoted.equals("\n")) {
                parts.add(new Part(keepsBackslash ? "\\" + quoted : quoted, Quoting.QUOTED));
            }
        } else if (next == '`') {
            parts.add(result(
                    outputOf(inside.replaceAll(isQuoted ? "\\\\([\\\\$`\"])" : "\\\\([\\\\$`])", "$1")), isQuoted));
        } else if (next == '\'' && !isPlain) {
            parts.add(new Part(inside, Quoting.QUOTED));
        } else if (next == '"' && !isPlain) {
            List<Part> quoted = parts(inside, true);
            // An array with no items gives no field, even in quotes.
            boolean isEmptyArray = quoted.stream().anyMatch(part -> part.quoting() == Quoting.NO_ITEMS)
                    && Fields.joined(quoted).isEmpty();
            if (isEmptyArray) {
                parts.add(new Part("", Quoting.NO_ITEMS));
            } else {
                parts.addAll(quoted);
                parts.add(new Part("", Quoting.QUOTED));
            }
        } else if (next == '<' && !isQuoted && word.indexOf('>', at) > 0) {
            end = word.indexOf('>', at) + 1;
            parts.add(new Part(
                    unknown(Text.oneLine(word.substring(at, end), 62) + " is a placeholder"), Quoting.QUOTED));
        } else {
            // A run of ordinary characters stays whole, since the mark of an unknown may be among them.
            while (end < word.length() && "\\`'\"<$~".indexOf(word.charAt(end)) < 0) {
                end++;
            }
            parts.add(new Part(word.substring(at, end), isQuoted ? Quoting.QUOTED : Quoting.TYPED));
        }
        return end;
    }

    private int expandDollar(String word, int at, WordScanner scanner, Context context, List<Part> parts) {
        boolean isQuoted = context != Context.UNQUOTED;
        int end = !isQuoted && word.startsWith("$'", at) ? scanner.endOfEscapedText(at) : scanner.endOfPiece(at, 0);
        Matcher name = NAME.matcher(word).region(at + 1, word.length());
        if (word.startsWith("$((", at) && word.startsWith("))", end - 2)) {
            parts.add(result(arithmetic(word.substring(at + 3, end - 2)), isQuoted));
        } else if (word.startsWith("$(", at)) {
            parts.add(result(outputOf(word.substring(at + 2, end - 1)), isQuoted));
        } else if (word.startsWith("${", at)) {
            String inside = word.substring(at + 2, end - 1);
            parts.addAll(parameters.expand(inside.contains("\\}") ? "" : inside, isQuoted));
        } else if (name.lookingAt()) {
            parts.addAll(parameters.expand(name.group(), isQuoted));
            return name.end();
        } else if (end > at + 1) {
            parts.add(new Part(
                    PrintingCommands.unescaped(word.substring(at + 2, end - 1))
                            .orElseGet(() -> unknown("that escape in $'...' is not read")),
                    Quoting.QUOTED));
        } else {
            boolean isOtherForm = word.startsWith("$[", at) || (!isQuoted && word.startsWith("$\"", at));
            parts.add(new Part(isOtherForm ? unknown("that use of $ is not read") : "$", Quoting.QUOTED));
        }
        return end;
    }

    private String outputOf(String commands) {
        hasSubstituted = true;
        return shell.runner.outputOf(line, commands);
    }

    private static Part result(String value, boolean isQuoted) {
        return new Part(value, isQuoted ? Quoting.QUOTED : Quoting.EXPANDED);
    }

    private void requireShort(long length) {
        if (length > MAX_WORD_LENGTH) {
            throw new ScriptException(
                    line,
                    "a word or the command is longer than " + Text.count(MAX_WORD_LENGTH) + ", which is the limit");
        }
    }

    private String unknownWords(String cause) {
        return shell.unknowns.split(unknown(cause));
    }

    private String unknown(String cause) {
        return shell.unknowns.of(line, cause);
    }
}
