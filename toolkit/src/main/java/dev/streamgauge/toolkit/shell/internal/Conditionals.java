package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.toolkit.shell.internal.syntax.Glob;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * Evaluates the conditions of {@code test}, {@code [ ]}, {@code [[ ]]} and {@code case}. A test of a file has an
 * unknown result.
 */
final class Conditionals {
    private static final String NUMERIC_OPERATOR = "-(eq|ne|lt|le|gt|ge)";
    /** This matches the regular expressions that mean the same to bash and to Java. */
    private static final Pattern PORTABLE_REGEX = Pattern.compile(
            "(?:[\\^|(]|\\$(?![\\w({])|\\)\\??|(?:[\\w/,:=.-]|\\\\\\.|\\[\\^?[\\w,/-][\\w.,/-]*])[+*?]?)+");

    private static final int MAX_SEARCHED_LENGTH = 100;
    private static final int MAX_REGEX_OPERATORS = 6;
    private static final Status INVALID = Status.of(2);

    private final Shell shell;
    private final int line;

    Conditionals(Shell shell, int line) {
        this.shell = shell;
        this.line = line;
    }

    /** Evaluates the arguments of {@code test}, whose number decides how they are read. */
    Status ofArguments(List<String> words) {
        String all = String.join("", words);
        int count = words.size();
        if (!Unknowns.isKnown(all)) {
            return Status.unknown(shell.unknowns.derivedFrom(all));
        } else if (count <= 1) {
            return Status.of(!all.isEmpty());
        } else if (count == 3 && words.get(1).matches("==?|!=")) {
            return Status.of(words.get(0).equals(words.get(2)) != words.get(1).equals("!="));
        } else if (count == 3 && words.get(1).matches(NUMERIC_OPERATOR)) {
            return ofNumbers(words.get(0).strip(), words.get(1), words.get(2).strip());
        } else if (count <= 4
                && words.get(0).equals("!")
                && !(count == 3 && words.get(1).matches("-[ao]|[<>]"))) {
            Status inner = ofArguments(words.subList(1, count));
            return inner.equals(INVALID) ? inner : inner.negated();
        } else if (count == 2) {
            return words.get(0).matches("-[a-zA-Z]") ? ofUnary(words.get(0), words.get(1)) : INVALID;
        } else if (count == 7
                && words.get(3).matches("-[ao]")
                && Stream.of(0, 4).noneMatch(i -> words.get(i).matches("[-!(].*"))) {
            Status left = ofArguments(words.subList(0, 3));
            Status right = ofArguments(words.subList(4, 7));
            if (Stream.of(left, right).allMatch(side -> side.equals(Status.SUCCESS) || side.equals(Status.FAILURE))) {
                return words.get(3).equals("-a") == left.succeeded() ? right : left;
            }
        }
        return unsupported();
    }

    private static Status ofNumbers(String left, String operator, String right) {
        return left.matches("[-+]?\\d{1,18}") && right.matches("[-+]?\\d{1,18}")
                ? Status.of(Arithmetic.holds(operator, Long.compare(Long.parseLong(left), Long.parseLong(right))))
                : INVALID;
    }

    private Status ofUnary(String operator, String value) {
        if (!Unknowns.isKnown(value)) {
            return Status.unknown(shell.unknowns.derivedFrom(value));
        }
        if (operator.matches("-[zn]")) {
            return Status.of(value.isEmpty() == operator.equals("-z"));
        }
        Unknowns.Source source = operator.matches("-[vRo]") ? Unknowns.Source.OTHER : Unknowns.Source.MACHINE;
        return Status.unknown(shell.unknowns.of(line, "its test asks about a file or the shell", source));
    }

    /** Evaluates one comparison between double brackets, from its words as they were typed. */
    Status ofComparison(List<String> typed) {
        Expander expander = new Expander(shell, line);
        UnaryOperator<String> value = word -> shell.unknowns.withUnsetAsEmpty(expander.value(word));
        if (typed.size() < 3) {
            return ofUnary(typed.size() == 1 ? "-n" : typed.get(0), value.apply(typed.get(typed.size() - 1)));
        }
        String left = value.apply(typed.get(0));
        String operator = typed.get(1);
        if (operator.matches("==?|!=")) {
            Status matches = matches(left, expander.pattern(typed.get(2)));
            return operator.equals("!=") ? matches.negated() : matches;
        } else if (operator.equals("=~") && Unknowns.isKnown(left)) {
            String expression = typed.get(2);
            return matchesRegex(expression.matches("\\$(\\w+|\\{\\w+})") ? value.apply(expression) : expression, left);
        } else if (!operator.matches(NUMERIC_OPERATOR)) {
            return Unknowns.isKnown(left) ? unsupported() : Status.unknown(shell.unknowns.derivedFrom(left));
        }
        // Both sides are arithmetic expressions here, and an empty one is 0.
        List<String> words = Stream.of(left, operator, value.apply(typed.get(2)))
                .map(word -> word.isEmpty() ? "0" : word)
                .toList();
        return words.stream()
                        .allMatch(word ->
                                word.equals(operator) || word.matches("0|-?[1-9]\\d{0,17}") || !Unknowns.isKnown(word))
                ? ofArguments(words)
                : unsupported();
    }

    private Status matchesRegex(String expression, String subject) {
        if (expression.length() > MAX_SEARCHED_LENGTH
                || !PORTABLE_REGEX.matcher(expression).matches()
                || expression.replaceAll("[^*+?|]", "").length() > MAX_REGEX_OPERATORS
                || !subject.matches("[ -~]{0," + MAX_SEARCHED_LENGTH + "}")) {
            return unsupported();
        }
        try {
            shell.limits.spend(
                    line,
                    (long) Math.pow(
                                    subject.length(),
                                    expression.replaceAll("[^*+]", "").length() + 1.0)
                            / 100);
            return Status.of(Pattern.compile(expression).matcher(subject).find());
        } catch (PatternSyntaxException unbalanced) {
            return unsupported();
        }
    }

    Status matches(String subject, String expandedPattern) {
        String pattern = shell.unknowns.withUnsetAsEmpty(expandedPattern);
        if (pattern.equals("*")) {
            return Status.SUCCESS;
        } else if (!Unknowns.isKnown(subject + pattern)) {
            return Status.unknown(shell.unknowns.derivedFrom(subject + pattern));
        }
        shell.limits.spend(line, (long) subject.length() * pattern.length() / 10);
        return Glob.of(pattern).map(glob -> Status.of(glob.matches(subject))).orElseGet(this::unsupported);
    }

    private Status unsupported() {
        return Status.unknown(shell.unknowns.of(line, "that kind of test is not worked out"));
    }
}
