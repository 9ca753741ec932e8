package dev.streamgauge.toolkit.shell.internal;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Evaluates bash's arithmetic expressions, as in {@code $((...))} and {@code let}, on 64-bit integers. */
final class Arithmetic {
    private static final Pattern TOKEN =
            Pattern.compile(Unknowns.MARK + "|\\w+|\\+\\+|--|\\*\\*|<<|>>|&&|\\|\\||[-+*/%<>=!]=|\\S");
    private static final String NAME = "[A-Za-z_]\\w*";
    private static final int MAX_TOKENS = 200;

    /** These are the binary operators, from the lowest precedence to the highest. */
    private static final List<Set<String>> PRECEDENCE_LEVELS = List.of(
            Set.of("||"),
            Set.of("&&"),
            Set.of("|"),
            Set.of("^"),
            Set.of("&"),
            Set.of("==", "!="),
            Set.of("<", "<=", ">", ">="),
            Set.of("<<", ">>"),
            Set.of("+", "-"),
            Set.of("*", "/", "%"),
            Set.of("**"));

    private final List<String> tokens;
    private final UnaryOperator<String> read;
    private final BiConsumer<String, String> write;
    private final UnaryOperator<String> derived;
    private int position;
    private boolean isInvalid;

    /** This is true while the parser is in a branch that is not evaluated, such as the right side of {@code 0 && x}. */
    private boolean isSkipped;

    /** This collects the marks of the unknown values that the expression has used. */
    private String unknowns = "";

    private Arithmetic(
            String expression,
            UnaryOperator<String> read,
            BiConsumer<String, String> write,
            UnaryOperator<String> derived) {
        this.tokens = TOKEN.matcher(expression)
                .results()
                .limit(MAX_TOKENS + 1)
                .map(MatchResult::group)
                .toList();
        this.read = read;
        this.write = write;
        this.derived = derived;
    }

    /**
     * Returns a number or the mark of an unknown value. The result is empty if the expression is invalid or not
     * supported.
     *
     * @param derived gives the mark of a result that rests on the marks in a text
     */
    static Optional<String> of(
            String expression,
            UnaryOperator<String> read,
            BiConsumer<String, String> write,
            UnaryOperator<String> derived) {
        Arithmetic arithmetic = new Arithmetic(expression, read, write, derived);
        if (arithmetic.tokens.size() > MAX_TOKENS) {
            return Optional.empty();
        }
        String result = arithmetic.tokens.isEmpty() ? "0" : arithmetic.shown(arithmetic.sequence());
        return arithmetic.isInvalid || arithmetic.position != arithmetic.tokens.size()
                ? Optional.empty()
                : Optional.of(result);
    }

    private String shown(long value) {
        return unknowns.isEmpty() ? Long.toString(value) : derived.apply(unknowns);
    }

    private String peek(int ahead) {
        return position + ahead < tokens.size() ? tokens.get(position + ahead) : "";
    }

    private boolean take(String token) {
        boolean found = peek(0).equals(token);
        if (found) {
            position++;
        }
        return found;
    }

    private long sequence() {
        long value = assignment();
        while (take(",")) {
            value = assignment();
        }
        return value;
    }

    private long assignment() {
        String name = peek(0);
        String operator = peek(1);
        if (name.matches(NAME) && operator.matches("[-+*/%]?=")) {
            position += 2;
            long before = operator.equals("=") ? 0 : valueOf(name);
            long right = assignment();
            return store(name, operator.equals("=") ? right : apply(operator.substring(0, 1), before, right));
        }
        return conditional();
    }

    private long conditional() {
        long test = binary(0);
        if (!take("?")) {
            return test;
        }
        long then = skippedIf(test == 0, this::sequence);
        isInvalid |= !take(":");
        long otherwise = skippedIf(test != 0, this::conditional);
        return test != 0 ? then : otherwise;
    }

    /**
     * Parses a branch, and skips its effects if it is not taken. After an unknown value nothing is skipped, so that
     * every variable that may be assigned becomes unknown.
     */
    private long skippedIf(boolean isNotTaken, LongSupplier part) {
        boolean wasSkipped = isSkipped;
        isSkipped |= isNotTaken && unknowns.isEmpty();
        long value = part.getAsLong();
        isSkipped = wasSkipped;
        return value;
    }

    private long binary(int level) {
        if (level == PRECEDENCE_LEVELS.size()) {
            return operand();
        }
        long left = binary(level + 1);
        while (PRECEDENCE_LEVELS.get(level).contains(peek(0))) {
            String operator = tokens.get(position++);
            boolean shortCircuits = operator.equals(left == 0 ? "&&" : "||");
            left = apply(
                    operator, left, skippedIf(shortCircuits, () -> binary(operator.equals("**") ? level : level + 1)));
        }
        return left;
    }

    private long operand() {
        String token = peek(0);
        position++;
        if (token.equals("(")) {
            long inner = sequence();
            isInvalid |= !take(")");
            return inner;
        } else if (token.matches("[-+!~]")) {
            long value = operand();
            return switch (token) {
                case "!" -> apply("==", value, 0);
                case "~" -> ~value;
                default -> apply(token, 0, value);
            };
        } else if (token.matches("\\+\\+|--") && peek(0).matches(NAME)) {
            String name = tokens.get(position++);
            return store(name, apply(token.substring(1), valueOf(name), 1));
        } else if (!token.matches(NAME)) {
            return number(token);
        }
        long value = valueOf(token);
        if (peek(0).matches("\\+\\+|--")) {
            store(token, apply(tokens.get(position++).substring(1), value, 1));
        }
        return value;
    }

    private long valueOf(String name) {
        return isSkipped ? 0 : number(read.apply(name).strip());
    }

    private long number(String text) {
        if (text.matches("-?([1-9]\\d{0,17}|0[0-7]{0,20}|0[xX]\\p{XDigit}{1,15})")) {
            return Long.decode(text);
        }
        if (Unknowns.isKnown(text)) {
            isInvalid = true;
        } else if (!isSkipped) {
            unknowns += text;
        }
        return 1;
    }

    private long store(String name, long value) {
        if (!isSkipped) {
            write.accept(name, shown(value));
        }
        return value;
    }

    private long apply(String operator, long left, long right) {
        if ((operator.matches("[/%]") && right == 0) || (operator.equals("**") && right < 0)) {
            isInvalid |= unknowns.isEmpty() && !(isSkipped && right == 0);
            return 1;
        }
        return switch (operator) {
            case "+" -> left + right;
            case "-" -> left - right;
            case "*" -> left * right;
            case "/" -> left / right;
            case "%" -> left % right;
            case "**" ->
                BigInteger.valueOf(left)
                        .modPow(BigInteger.valueOf(right), BigInteger.ONE.shiftLeft(Long.SIZE))
                        .longValue();
            case "<<" -> left << right;
            case ">>" -> left >> right;
            case "&" -> left & right;
            case "|" -> left | right;
            case "^" -> left ^ right;
            case "&&" -> left != 0 && right != 0 ? 1 : 0;
            case "||" -> left != 0 || right != 0 ? 1 : 0;
            default -> holds(operator, Long.compare(left, right)) ? 1 : 0;
        };
    }

    static boolean holds(String operator, int order) {
        return switch (operator) {
            case "==", "-eq" -> order == 0;
            case "!=", "-ne" -> order != 0;
            case "<", "-lt" -> order < 0;
            case "<=", "-le" -> order <= 0;
            case ">", "-gt" -> order > 0;
            default -> order >= 0;
        };
    }
}
