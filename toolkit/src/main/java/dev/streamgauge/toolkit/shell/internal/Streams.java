package dev.streamgauge.toolkit.shell.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tracks redirections and where a script's commands write, so that the interpreter knows the text of command
 * substitutions and of the files that the script makes. It keeps those files in memory, and reads from disk the other
 * scripts that a script sources or runs.
 */
final class Streams {
    /** This stands for the terminal, or any other destination that nothing reads back. */
    private static final String NOWHERE = "";

    /** No path starts with this, so captured output can be kept among the files. */
    private static final String CAPTURE = "\0";

    private static final int MAX_FILE_SIZE = 1 << 16;
    private static final int MAX_FILES = 200;
    private static final Pattern HOLDS_SETTINGS = Pattern.compile("\\.(ya?ml|toml|env|sh|jinja2?)$");
    private static final Pattern LOG = Pattern.compile("\\.(log|txt|out|err)$");

    private final Shell shell;
    private String output = NOWHERE;
    private String errors = NOWHERE;
    private int captures;

    Streams(Shell shell) {
        this.shell = shell;
    }

    void print(int line, String text) {
        append(line, output, text);
    }

    /** Writes an unknown value to both output and errors, since a program may write anything to either. */
    void printUnknown(int line, String mark) {
        append(line, output, mark);
        append(line, errors.equals(output) ? NOWHERE : errors, mark);
    }

    boolean isCapturing() {
        return output.startsWith(CAPTURE);
    }

    String captured(Runnable commands) {
        String outer = output;
        String own = CAPTURE + ++captures;
        output = own;
        commands.run();
        output = outer;
        captures--;
        Map<String, String> files = new LinkedHashMap<>(shell.state().files);
        String text = Objects.toString(files.remove(own), "");
        shell.state().files = files;
        return text;
    }

    /**
     * Runs commands under redirections. Their input comes from a redirection if there is one, and otherwise from
     * {@code piped}.
     */
    void redirected(
            int line,
            List<Statement.Redirection> redirections,
            @Nullable String piped,
            Consumer<@Nullable String> commands) {
        String outerOutput = output;
        String outerErrors = errors;
        String input = piped;
        Expander expander = new Expander(shell, line);
        for (Statement.Redirection redirection : redirections) {
            String operator = redirection.operator();
            if (operator.equals(">") && redirection.target().startsWith("--")) {
                throw new ScriptException(
                        line,
                        "a > stands before the flag "
                                + Text.oneLine(redirection.target().split("=", 2)[0], 40)
                                + ", which a shell would take for a file. If it is a pasted prompt, remove it");
            }
            String text = redirection.document() != null
                    ? expander.document(redirection.document())
                    : expander.value(redirection.target());
            if (operator.matches("0?<.*")) {
                if (operator.endsWith("<<<")) {
                    input = text + "\n";
                } else if (redirection.document() != null) {
                    input = text;
                } else {
                    input = textOf(text).orElse(null);
                }
            } else if (operator.contains(">")) {
                redirect(line, operator, text);
            }
        }
        commands.accept(input);
        output = outerOutput;
        errors = outerErrors;
    }

    private void redirect(int line, String operator, String target) {
        boolean isDescriptor = operator.endsWith("&") && target.matches("\\d+|-");
        String destination = switch (isDescriptor ? "/dev/fd/" + target : target) {
            case "/dev/stdout", "/dev/fd/1" -> output;
            case "/dev/stderr", "/dev/fd/2" -> errors;
            case "/dev/null", "/dev/fd/-" -> NOWHERE;
            default -> isDescriptor ? untrackedDescriptor(line) : opened(line, target, operator.endsWith(">>"));
        };
        boolean isBoth = operator.startsWith("&") || (operator.equals(">&") && !isDescriptor);
        if (operator.matches("[3-9].*")) {
            append(
                    line,
                    destination,
                    shell.unknowns.of(line, "it is written through a descriptor that is not followed"));
        }
        if (isBoth || operator.matches("1?>.*")) {
            output = destination;
        }
        if (isBoth || operator.startsWith("2")) {
            errors = destination;
        }
    }

    /** Makes both streams unknown, since a descriptor above 2 may be a copy of either. */
    private String untrackedDescriptor(int line) {
        printUnknown(line, shell.unknowns.of(line, "it is written through a descriptor that is not followed"));
        return NOWHERE;
    }

    /** Opens a file for writing, and returns its path. */
    String opened(int line, String typed, boolean appends) {
        String path = shell.state().fileOf(typed);
        if (!appends) {
            write(line, path, "");
        } else if (!shell.state().files.containsKey(path)) {
            write(line, path, shell.unknowns.of(line, "the script adds to a file that it has not begun"));
        }
        if (path.matches("/(sys|proc)/.*")) {
            shell.changesMachine(line, List.of(path, shell.loops.toString()));
        }
        return path;
    }

    void append(int line, String path, String text) {
        if (!path.equals(NOWHERE)) {
            String whole = shell.state().files.getOrDefault(path, "") + text;
            shell.limits.spend(line, text.length() + whole.length() / 16);
            write(
                    line,
                    path,
                    path.startsWith(CAPTURE) || whole.length() <= MAX_FILE_SIZE
                            ? whole
                            : shell.unknowns.of(line, "the file is too long to follow"));
        }
    }

    /**
     * Sets a file's text. A sweep may write a log or a result for each point, which nothing reads back, so past a limit
     * the oldest such file is forgotten.
     */
    void write(int line, String path, String text) {
        Map<String, String> files = new LinkedHashMap<>(shell.state().files);
        shell.limits.spend(line, files.size());
        files.remove(path);
        if (files.size() >= MAX_FILES) {
            files.entrySet().stream()
                    .filter(Streams::isOutput)
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .ifPresent(files::remove);
        }
        files.put(path, text);
        shell.state().files = files;
    }

    private static boolean isOutput(Map.Entry<String, String> file) {
        return !file.getKey().startsWith(CAPTURE)
                && !HOLDS_SETTINGS.matcher(file.getKey()).find()
                && (!Unknowns.isKnown(file.getValue())
                        || LOG.matcher(file.getKey()).find());
    }

    /** Returns a file's text, or empty unless the script has written the file. */
    Optional<String> textOf(String typed) {
        return Optional.ofNullable(shell.state().files.get(shell.state().fileOf(typed)));
    }

    /**
     * Returns the text that the script has written to a file, or else reads the file from the current folder or from
     * beside the script.
     */
    Optional<String> textOfScript(String typed) {
        if (textOf(typed).isPresent() || !Unknowns.isKnown(shell.state().pathOf(typed))) {
            return textOf(typed);
        }
        try {
            Path path = Path.of(shell.state().pathOf(typed));
            for (Path file : List.of(path, shell.file.resolveSibling(path))) {
                if (Files.isRegularFile(file) && Files.size(file) <= 16 * MAX_FILE_SIZE) {
                    return Optional.of(
                            Unknowns.withoutMarks(InputFiles.text(file, UTF_8)).replace("\r\n", "\n"));
                }
            }
            return Optional.empty();
        } catch (IOException | InvalidPathException unreadable) {
            return Optional.empty();
        }
    }
}
