package dev.streamgauge.toolkit.shell.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Represents a node of a script's syntax tree. Words are kept as they were typed, and the interpreter expands them each
 * time that it reaches them.
 */
public sealed interface Statement {
    Statement NOTHING = new Sequence(List.of());

    /**
     * Represents a simple command, with its assignments among its words.
     *
     * @param problem why it cannot be what its author meant; null if it can
     */
    record Command(
            int line,
            int lastLine,
            List<String> words,
            List<Redirection> redirections,
            @Nullable ScriptException problem)
            implements Statement {
        static Command of(int line, String... words) {
            return new Command(line, line, List.of(words), List.of(), null);
        }
    }

    /** Represents a redirection. {@code document} is null unless it is a here-document. */
    record Redirection(
            String operator, String target, @Nullable HereDocument document) {}

    /** Represents a here-document. Its text follows the line of its command, so the parser fills it in later. */
    final class HereDocument {
        final String delimiter;
        final boolean stripsTabs;
        private final boolean expands;
        String text = "";

        HereDocument(String typedDelimiter, boolean stripsTabs) {
            this.delimiter = typedDelimiter.replaceAll("['\"\\\\]", "");
            this.stripsTabs = stripsTabs;
            this.expands = delimiter.equals(typedDelimiter);
        }

        public String text() {
            return text;
        }

        /** Returns whether the text is expanded, which it is not if the delimiter is quoted. */
        public boolean expands() {
            return expands;
        }
    }

    /** Represents lines that are not shell commands. */
    record Prose(int line, int lastLine, String text) implements Statement {}

    record Sequence(List<Statement> statements) implements Statement {}

    record Subshell(Statement inner) implements Statement {}

    record Background(Statement inner) implements Statement {}

    /** Represents a compound command with redirections. */
    record Redirected(int line, Statement inner, List<Redirection> redirections) implements Statement {}

    record Pipe(List<Statement> stages) implements Statement {}

    record Not(Statement inner) implements Statement {}

    /** Represents one comparison of {@code [[ ]]}, in one to three words. */
    record Comparison(int line, List<String> words) implements Statement {}

    /** Represents the whole of {@code [[ ]]}, whose status counts as one command's. */
    record Test(Statement expression) implements Statement {}

    /** Represents an {@code if}, {@code &&} or {@code ||}. A null branch keeps the status of the test. */
    record Choice(
            int line,
            Statement test,
            @Nullable Statement then,
            @Nullable Statement otherwise) implements Statement {}

    record Case(int line, String subject, List<Arm> arms) implements Statement {}

    record Arm(List<String> patterns, Statement body) {}

    record ForEach(int line, String name, List<String> words, Statement body) implements Statement {}

    record While(int line, Statement test, Statement body, Statement step) implements Statement {}

    /** Represents a function's definition. {@code text} is the definition as it was typed. */
    record FunctionDefinition(String name, Statement body, String text) implements Statement {}
}
