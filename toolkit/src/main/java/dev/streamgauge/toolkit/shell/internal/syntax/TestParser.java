package dev.streamgauge.toolkit.shell.internal.syntax;

import java.util.List;
import java.util.Set;

/**
 * Parses the words and operators between {@code [[} and {@code ]]} into comparisons that are joined by short-circuit
 * branches.
 */
final class TestParser {
    private static final Set<String> ENDS_A_COMPARISON = Set.of("&&", "||", ")");

    private final int line;
    private final List<String> tokens;
    private int at;

    private TestParser(int line, List<String> tokens) {
        this.line = line;
        this.tokens = tokens;
    }

    static Statement parse(int line, List<String> tokens) {
        TestParser parser = new TestParser(line, tokens);
        if (tokens.size() > WordScanner.MAX_DEPTH) {
            throw new ScriptException(
                    line, "this test has more than " + WordScanner.MAX_DEPTH + " words, which is the limit");
        }
        Statement expression = parser.orExpression();
        parser.require(parser.at == tokens.size());
        return new Statement.Test(expression);
    }

    private Statement orExpression() {
        Statement left = andExpression();
        while (take("||")) {
            left = new Statement.Choice(line, left, null, andExpression());
        }
        return left;
    }

    private Statement andExpression() {
        Statement left = operand();
        while (take("&&")) {
            left = new Statement.Choice(line, left, operand(), null);
        }
        return left;
    }

    private Statement operand() {
        if (take("!")) {
            return new Statement.Not(operand());
        } else if (take("(")) {
            Statement inner = orExpression();
            require(take(")"));
            return inner;
        }
        int start = at;
        while (at < tokens.size() && !ENDS_A_COMPARISON.contains(tokens.get(at))) {
            at++;
        }
        require(at > start && at - start <= 3);
        return new Statement.Comparison(line, tokens.subList(start, at));
    }

    private boolean take(String token) {
        boolean found = at < tokens.size() && tokens.get(at).equals(token);
        if (found) {
            at++;
        }
        return found;
    }

    private void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new ScriptException(line, "this test is not one that can be read; write it as simple comparisons");
        }
    }
}
