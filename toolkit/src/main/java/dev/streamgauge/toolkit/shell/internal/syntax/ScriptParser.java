package dev.streamgauge.toolkit.shell.internal.syntax;

import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement.Choice;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement.Command;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement.Sequence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses bash into {@link Statement}s. A top-level line that is not valid shell is kept as prose, unless it is clearly
 * meant as a command.
 */
public final class ScriptParser {
    private static final Pattern KEYWORD = Pattern.compile(
            "(?:if|then|elif|else|fi|for|while|until|do|done|case|esac|in|time|!|\\{|}|\\[\\[|]])(?=[\\s;&|)<>]|\\z)");
    private static final Set<String> CLOSERS = Set.of("then", "elif", "else", "fi", "do", "done", "esac", "}");
    private static final Pattern FUNCTION =
            Pattern.compile("function[ \\t]+([\\w:.-]++)(?:[ \\t]*\\(\\))?|([\\w:.-]++)[ \\t]*\\([ \\t]*\\)");
    private static final Pattern REDIRECTION = Pattern.compile("&>>?|\\d?(?:<<<|<<-?|>>|[<>]&|>\\||[<>])");
    private static final Pattern TEST_OPERATOR = Pattern.compile("&&|\\|\\||[()<>|]");
    private static final Pattern REGULAR_EXPRESSION = Pattern.compile(".+?(?=[ \\t]++(?:]]|&&|\\|\\|))");
    private static final long MAX_RESCANNED_CHARACTERS = 50_000_000;
    private static final int MAX_SENTENCE_LENGTH = 300;

    private final String text;
    private final int firstLine;
    private final int[] lineEnds;
    private final WordScanner scanner;
    private final List<Statement.HereDocument> pendingHereDocuments = new ArrayList<>();
    private final Set<String> functions = new HashSet<>();
    private int at;
    private int depth;

    private ScriptParser(String text, int firstLine, boolean countsLines) {
        this.text = text;
        this.firstLine = firstLine;
        this.lineEnds = IntStream.range(0, countsLines ? text.length() : 0)
                .filter(i -> text.charAt(i) == '\n')
                .toArray();
        this.scanner = new WordScanner(text, this::lineAt);
    }

    private int lineAt(int position) {
        int found = Arrays.binarySearch(lineEnds, position);
        return firstLine + (found < 0 ? -found - 1 : found);
    }

    /**
     * Parses commands that are nested in another command, and so cannot be prose. All of them get that command's line
     * number.
     */
    public static Statement parseStrictly(String commands, int line) {
        ScriptParser parser = new ScriptParser(commands, line, false);
        Statement all = parser.list();
        if (parser.at < commands.length()) {
            throw parser.unexpected();
        }
        return all;
    }

    /**
     * Parses a script that may have prose between its commands. {@code mustParse} says whether a text holds a command
     * that must not be skipped as prose.
     */
    public static Statement parseWithProse(String script, Predicate<String> mustParse) {
        return new ScriptParser(script.startsWith("#!") ? script : ProseLines.withoutPrompts(script), 1, true)
                .parseWithProse(mustParse);
    }

    private Statement parseWithProse(Predicate<String> mustParse) {
        List<Statement> statements = new ArrayList<>();
        long rescanned = 0;
        for (skipSeparators(); at < text.length(); skipSeparators()) {
            take("$ ");
            skipBlanks();
            int start = at;
            String line = text.substring(start, Math.min(start + MAX_SENTENCE_LENGTH, text.length()))
                    .lines()
                    .findFirst()
                    .orElse("");
            try {
                statements.add(ProseLines.isSentence(line, functions) ? prose(start) : ended(andOr()));
            } catch (ScriptException error) {
                String group = groupFrom(start, line);
                rescanned += Math.max(at, scanner.furthest) - start + group.length();
                Statement.Prose prose = prose(start);
                if (rescanned > MAX_RESCANNED_CHARACTERS
                        || mustParse.test(prose.text())
                        || ProseLines.isMeantAsShell(prose.text())
                        || mustParse.test(group)
                        || ProseLines.assigns(group)) {
                    throw error;
                }
                statements.add(prose);
                if (prose.text().matches("(?s)[A-Za-z_]\\w{0,255}+\\+?=.*")) {
                    statements.add(Command.of(
                            prose.line(), prose.text().split("\\+?=", 2)[0] + "=<a value that is not valid shell>"));
                }
            }
        }
        return new Sequence(statements);
    }

    /** Returns the lines that a bracket on a line of its own encloses, or an empty string for any other line. */
    private String groupFrom(int start, String line) {
        if (!line.strip().matches("[{(]")) {
            return "";
        }
        int end = text.indexOf(line.startsWith("{") ? "\n}" : "\n)", start);
        return text.substring(start, end < 0 ? text.length() : end);
    }

    /** Reads one line as prose. Only a trailing backslash continues it onto the next line. */
    private Statement.Prose prose(int start) {
        int lineStart = start;
        at = scanner.endOfLine(start);
        while (at < text.length()
                && ProseLines.withoutComments(text.substring(lineStart, at))
                        .stripTrailing()
                        .endsWith("\\")) {
            lineStart = at + 1;
            at = scanner.endOfLine(lineStart);
        }
        depth = 0;
        scanner.furthest = 0;
        pendingHereDocuments.clear();
        return new Statement.Prose(lineAt(start), lineAt(at), ProseLines.withoutComments(text.substring(start, at)));
    }

    private Statement list() {
        List<Statement> statements = new ArrayList<>();
        for (skipSeparators();
                at < text.length()
                        && !CLOSERS.contains(keyword())
                        && !lookingAt(")")
                        && !lookingAt(";;")
                        && !lookingAt(";&");
                skipSeparators()) {
            statements.add(ended(andOr()));
        }
        return new Sequence(statements);
    }

    private Statement ended(Statement statement) {
        if (take("&")) {
            return new Statement.Background(statement);
        } else if (at < text.length()
                && "\n;".indexOf(text.charAt(at)) < 0
                && (depth == 0 || !(lookingAt(")") || CLOSERS.contains(keyword())))) {
            throw unexpected();
        }
        return statement;
    }

    private Statement andOr() {
        int line = lineAt(at);
        Statement left = pipe();
        for (int count = 0; lookingAt("&&") || lookingAt("||"); count++) {
            boolean isAnd = lookingAt("&&");
            requireShallow(count);
            at += 2;
            skipNewlines();
            Statement right = pipe();
            left = isAnd ? new Choice(line, left, right, null) : new Choice(line, left, null, right);
        }
        return left;
    }

    private Statement pipe() {
        boolean isNegated = false;
        for (String prefix = keyword(); prefix.matches("!|time"); prefix = keyword()) {
            take(prefix);
            if (prefix.equals("time")) {
                take("-p ");
            } else {
                isNegated = !isNegated;
            }
        }
        List<Statement> stages = new ArrayList<>(List.of(command()));
        while (!lookingAt("||") && (take("|&") || take("|"))) {
            skipNewlines();
            stages.add(command());
        }
        Statement pipe = stages.size() == 1 ? stages.get(0) : new Statement.Pipe(stages);
        return isNegated ? new Statement.Not(pipe) : pipe;
    }

    private Statement command() {
        skipBlanks();
        requireShallow(++depth);
        Statement compound = compound(lineAt(at));
        Command rest = simple();
        depth--;
        if (compound == null
                ? rest.words().isEmpty() && rest.redirections().isEmpty()
                : !rest.words().isEmpty() && !CLOSERS.contains(rest.words().get(0))) {
            throw unexpected();
        }
        if (compound == null) {
            return rest;
        }
        return rest.redirections().isEmpty()
                ? compound
                : new Statement.Redirected(rest.line(), compound, rest.redirections());
    }

    private void requireShallow(int count) {
        if (count > WordScanner.MAX_DEPTH) {
            throw new ScriptException(
                    lineAt(at),
                    "commands are nested or chained more than " + WordScanner.MAX_DEPTH + " deep, which is the limit");
        }
    }

    private @Nullable Statement compound(int line) {
        Matcher function = matches(FUNCTION);
        if (function != null) {
            at = function.end();
            skipNewlines();
            if (!lookingAt("{") && !lookingAt("(")) {
                throw unexpected();
            }
            String name = Objects.requireNonNullElse(function.group(1), function.group(2));
            functions.add(name);
            return new Statement.FunctionDefinition(name, command(), text.substring(function.start(), at));
        } else if (lookingAt("((")) {
            return arithmetic(line, doubleBrackets());
        } else if (take("(")) {
            Statement inner = list();
            require(take(")"), line, ")");
            return new Statement.Subshell(inner);
        } else if (takeKeyword("{")) {
            return listUntil(line, "}");
        } else if (takeKeyword("[[")) {
            return test(line);
        } else if (takeKeyword("if")) {
            return conditional(line);
        } else if (takeKeyword("for")) {
            return forLoop(line);
        } else if (takeKeyword("while")) {
            return new Statement.While(line, condition(), body(line), Statement.NOTHING);
        } else if (takeKeyword("until")) {
            return new Statement.While(line, new Statement.Not(condition()), body(line), Statement.NOTHING);
        } else if (takeKeyword("case")) {
            return cases(line);
        }
        return null;
    }

    private String doubleBrackets() {
        int start = at;
        at = scanner.endOfBrackets(at, 0);
        return text.substring(start + 2, Math.max(start + 2, at - 2));
    }

    private static Statement arithmetic(int line, String expression) {
        return expression.isBlank()
                ? Command.of(line, "true")
                : Command.of(line, "let", "\"" + expression.replace("\"", "") + "\"");
    }

    private Statement test(int line) {
        List<String> tokens = new ArrayList<>();
        for (skipNewlines(); !takeKeyword("]]"); skipNewlines()) {
            Matcher whole = matches(
                    !tokens.isEmpty() && tokens.get(tokens.size() - 1).equals("=~")
                            ? REGULAR_EXPRESSION
                            : TEST_OPERATOR);
            if (whole == null) {
                tokens.add(word());
            } else {
                tokens.add(whole.group());
                at = whole.end();
            }
        }
        return TestParser.parse(line, tokens);
    }

    /**
     * Parses a condition. It must end on the line where it starts, so that a sentence that begins with "if" or "while"
     * does not swallow later lines.
     */
    private Statement condition() {
        List<Statement> statements = new ArrayList<>();
        do {
            statements.add(andOr());
        } while (take(";") && !CLOSERS.contains(keyword()) && !lookingAt("\n") && at < text.length());
        skipNewlines();
        return new Sequence(statements);
    }

    private Statement conditional(int line) {
        requireShallow(++depth);
        Statement test = condition();
        require(takeKeyword("then"), line, "then");
        Statement then = list();
        Statement otherwise = null;
        if (takeKeyword("elif")) {
            otherwise = conditional(lineAt(at));
        } else if (takeKeyword("else")) {
            otherwise = listUntil(line, "fi");
        }
        require(otherwise != null || takeKeyword("fi"), line, "fi");
        depth--;
        return new Choice(line, test, then, otherwise == null ? Statement.NOTHING : otherwise);
    }

    private Statement forLoop(int line) {
        if (lookingAt("((")) {
            String[] parts = doubleBrackets().split(";", -1);
            require(parts.length == 3, line, "three parts");
            // Only the second of the three expressions can fail the loop.
            return new Sequence(List.of(
                    new Statement.Not(arithmetic(line, parts[0])),
                    new Statement.While(line, arithmetic(line, parts[1]), body(line), arithmetic(line, parts[2]))));
        }
        String name = word();
        return new Statement.ForEach(line, name, takeKeyword("in") ? simple().words() : List.of("\"$@\""), body(line));
    }

    private Statement body(int line) {
        skipSeparators();
        require(takeKeyword("do"), line, "do");
        return listUntil(line, "done");
    }

    private Statement listUntil(int line, String closer) {
        Statement inner = list();
        require(takeKeyword(closer), line, closer);
        return inner;
    }

    private Statement cases(int line) {
        String subject = word();
        require(takeKeyword("in"), line, "in");
        List<Statement.Arm> arms = new ArrayList<>();
        for (skipNewlines(); !takeKeyword("esac"); skipNewlines()) {
            take("(");
            List<String> patterns = new ArrayList<>(List.of(word()));
            while (take("|")) {
                patterns.add(word());
            }
            require(take(")"), line, ") after each pattern");
            arms.add(new Statement.Arm(patterns, list()));
            requireShallow(arms.size());
            take(";;");
            if (lookingAt("&") || lookingAt(";&")) {
                throw new ScriptException(lineAt(at), "an arm that ends in ;& or ;;& is not read; end it with ;;");
            }
        }
        return new Statement.Case(line, subject, arms);
    }

    private Command simple() {
        int line = lineAt(at);
        List<String> words = new ArrayList<>();
        List<Statement.Redirection> redirections = new ArrayList<>();
        ScriptException problem = null;
        while (true) {
            int before = at;
            skipBlanks();
            String skipped = text.substring(before, at);
            if (skipped.contains("#")
                    && lineAt(at) > line
                    && skipped.stripTrailing().endsWith("\\")) {
                problem = new ScriptException(
                        lineAt(at),
                        "this comment ends the command, and a shell would cut off the lines after it. Remove it");
            }
            Matcher redirection = matches(WordScanner.PLACEHOLDER) == null && !scanner.startsProcess(at)
                    ? matches(REDIRECTION)
                    : null;
            if (redirection != null) {
                redirections.add(redirection(redirection));
            } else if (at == text.length()
                    || "\n;&|()".indexOf(text.charAt(at)) >= 0
                    || (words.isEmpty() && CLOSERS.contains(keyword()))) {
                return new Command(line, lineAt(at), words, redirections, problem);
            } else {
                words.add(word());
            }
        }
    }

    private Statement.Redirection redirection(Matcher operator) {
        at = operator.end();
        String target = word();
        if (!operator.group().matches("\\d?<<-?")) {
            return new Statement.Redirection(operator.group(), target, null);
        }
        Statement.HereDocument document =
                new Statement.HereDocument(target, operator.group().endsWith("-"));
        pendingHereDocuments.add(document);
        return new Statement.Redirection(operator.group(), target, document);
    }

    private String word() {
        skipBlanks();
        int start = at;
        at = scanner.endOfWord(at);
        if (at == start) {
            throw unexpected();
        }
        return text.substring(start, at);
    }

    private void skipBlanks() {
        while (at < text.length()) {
            char next = text.charAt(at);
            int end = -1;
            if (next == '\\') {
                end = scanner.endOfContinuation(at);
            } else if (next == '#') {
                end = scanner.endOfLine(at);
            } else if (WordScanner.isBlank(next)) {
                end = at + 1;
            }
            if (end < 0) {
                return;
            }
            at = end;
        }
    }

    private void skipNewlines() {
        while (take("\n")) {
            pendingHereDocuments.forEach(this::readDocument);
            pendingHereDocuments.clear();
        }
    }

    private void readDocument(Statement.HereDocument document) {
        int start = at;
        StringBuilder lines = new StringBuilder();
        while (true) {
            int end = scanner.endOfLine(at);
            String line = text.substring(at, end).replaceFirst(document.stripsTabs ? "^\t+" : "^", "");
            at = Math.min(text.length(), end + 1);
            if (line.equals(document.delimiter)) {
                document.text = lines.toString();
                return;
            } else if (end == text.length()) {
                throw new ScriptException(
                        lineAt(start - 1),
                        "the here-document is never closed; end it with a line that says only "
                                + Text.oneLine(document.delimiter, 40) + ", with no spaces around it");
            }
            lines.append(line).append('\n');
        }
    }

    private void skipSeparators() {
        do {
            skipNewlines();
        } while ((depth == 0 || !(lookingAt(";;") || lookingAt(";&"))) && take(";"));
    }

    private boolean lookingAt(String symbol) {
        skipBlanks();
        return text.startsWith(symbol, at);
    }

    private boolean take(String symbol) {
        boolean found = lookingAt(symbol);
        if (found) {
            at += symbol.length();
        }
        return found;
    }

    /** Returns the keyword at the current position, or an empty string if there is none. */
    private String keyword() {
        skipBlanks();
        Matcher keyword = matches(KEYWORD);
        return keyword == null ? "" : keyword.group();
    }

    private boolean takeKeyword(String keyword) {
        return keyword().equals(keyword) && take(keyword);
    }

    private @Nullable Matcher matches(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        return matcher.lookingAt() ? matcher : null;
    }

    private static void require(boolean found, int line, String what) {
        if (!found) {
            throw new ScriptException(line, "the statement that starts here lacks its " + what);
        }
    }

    private ScriptException unexpected() {
        String what;
        if (at == text.length()) {
            what = "the end of the file";
        } else if (lookingAt("\n")) {
            what = "the end of the line";
        } else {
            what = "this " + (keyword().isEmpty() ? text.substring(at, Math.min(text.length(), at + 1)) : keyword());
        }
        return new ScriptException(lineAt(at), "a shell would not expect " + what + "; quote it, or mend the line");
    }
}
