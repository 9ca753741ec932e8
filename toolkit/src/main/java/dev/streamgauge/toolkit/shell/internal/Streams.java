package dev.streamgauge.toolkit.shell.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptFault;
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

/** Where a script's commands write, so that command substitutions and the files that it makes have their text. */
final class Streams {
    /** The terminal, or any other place that nothing reads back. */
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

    /** A program may write anything to both streams. */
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

    /** Runs commands under redirections. They are given what the redirections make their input, or else {@code piped}. */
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
                throw new ScriptFault(
                        line,
                        "a > stands before the flag "
                                + Text.oneLine(redirection.target().split("=", 2)[0], 40)
                                + ", which a shell would take for a file. If it is a pasted prompt, remove it");
            }
            String text = redirection.document() != null
                    ? expander.document(redirection.document())
                    : expander.value(redirection.target());
            if (operator.matches("0?<.*")) {
                input = operator.endsWith("<<<")
                        ? text + "\n"
                        : redirection.document() != null ? text : textOf(text).orElse(null);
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
        String place = switch (isDescriptor ? "/dev/fd/" + target : target) {
            case "/dev/stdout", "/dev/fd/1" -> output;
            case "/dev/stderr", "/dev/fd/2" -> errors;
            case "/dev/null", "/dev/fd/-" -> NOWHERE;
            default -> isDescriptor ? lost(line) : opened(line, target, operator.endsWith(">>"));
        };
        boolean isBoth = operator.startsWith("&") || (operator.equals(">&") && !isDescriptor);
        if (operator.matches("[3-9].*")) {
            append(line, place, shell.unknowns.of(line, "it is written through a descriptor that is not followed"));
        }
        output = isBoth || operator.matches("1?>.*") ? place : output;
        errors = isBoth || operator.startsWith("2") ? place : errors;
    }

    /** A descriptor above 2 may be a copy of either stream. */
    private String lost(int line) {
        printUnknown(line, shell.unknowns.of(line, "it is written through a descriptor that is not followed"));
        return NOWHERE;
    }

    /** Returns the file's path. */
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
            shell.budget.spend(line, text.length() + whole.length() / 16);
            write(
                    line,
                    path,
                    path.startsWith(CAPTURE) || whole.length() <= MAX_FILE_SIZE
                            ? whole
                            : shell.unknowns.of(line, "the file is too long to follow"));
        }
    }

    /** A sweep may write a log or a result for each point, which nothing reads back, so past a limit the oldest of those is forgotten. */
    void write(int line, String path, String text) {
        Map<String, String> files = new LinkedHashMap<>(shell.state().files);
        shell.budget.spend(line, files.size());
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

    /** Empty unless the script has written the file. */
    Optional<String> textOf(String typed) {
        return Optional.ofNullable(shell.state().files.get(shell.state().fileOf(typed)));
    }

    /** The same, or else what the file holds now, in the current folder or beside the script. */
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
