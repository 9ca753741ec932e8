package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.ControlFlow.Target;
import dev.streamgauge.toolkit.shell.internal.State.Option;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Interprets bash's built-in commands, such as {@code cd}, {@code set} and {@code source}. A use that is not modelled
 * and could change the shell calls {@link Shell#loseTrack}. It records each trap, which the {@link Interpreter} follows
 * when the script ends.
 */
final class Builtins {
    private static final Pattern NAMES = Pattern.compile(
            "true|:|false|\\[|test|let|getopts|exit|return|break|continue|read|mapfile|readarray|unset|shift|set|shopt|eval|source|\\.|cd|pushd|popd|pwd"
                    + "|echo|printf|trap|wait|builtin|enable|select|coproc|" + Declarations.COMMANDS);

    /**
     * These files only activate an installation. They are ignored, because a server is started from the installation
     * that Streamgauge finds.
     */
    private static final Pattern ACTIVATION =
            Pattern.compile("(?s)(.*/)?(activate|conda\\.sh|setvars\\.sh|set_env\\.sh|\\.bashrc)|/etc/profile.*");

    private static final Map<String, String> OPTION_LETTERS =
            Map.of("a", "allexport", "e", "errexit", "f", "noglob", "u", "nounset");
    private static final String HARMLESS_OPTIONS =
            "[xvETmbhH]|xtrace|verbose|errtrace|functrace|monitor|history|histexpand";

    private final Shell shell;
    private final Streams streams;

    /** This holds the commands of each trap under the trap's line. */
    final Map<Integer, String> traps = new TreeMap<>();

    private int line;

    Builtins(Shell shell, Streams streams) {
        this.shell = shell;
        this.streams = streams;
    }

    static boolean has(String name) {
        return NAMES.matcher(name).matches();
    }

    Status run(int at, List<String> words, @Nullable String input) {
        line = at;
        String name = words.get(0);
        List<String> arguments = words.subList(1, words.size());
        Expander expander = new Expander(shell, line);
        Declarations declarations = new Declarations(shell, expander, line);
        return switch (name) {
            case "true", ":", "false" -> Status.of(!name.equals("false"));
            case "test" -> new Conditionals(shell, line).ofArguments(arguments);
            case "[" ->
                words.get(words.size() - 1).equals("]")
                        ? new Conditionals(shell, line).ofArguments(words.subList(1, words.size() - 1))
                        : Status.of(2);
            case "let" -> {
                String value = arguments.stream().map(expander::arithmetic).reduce("0", (earlier, later) -> later);
                yield Unknowns.isKnown(value)
                        ? Status.of(!value.equals("0"))
                        : Status.unknown(shell.unknowns.derivedFrom(value));
            }
            case "exit", "return" -> leave(name, arguments);
            case "break", "continue" -> leaveLoop(name, arguments);
            case "read" ->
                declarations.read(
                        arguments,
                        input != null
                                ? input
                                : shell.unknowns.of(
                                        line,
                                        "read is followed only with <<< or a here-document of its own, and not for a loop's input",
                                        Unknowns.Source.MACHINE));
            case "mapfile", "readarray" -> {
                String mark = shell.unknowns.of(line, name + " is not followed");
                arguments.stream()
                        .filter(word -> word.matches("[A-Za-z_]\\w*"))
                        .forEach(array -> declarations.storeUnknownArray(array, mark));
                yield Status.SUCCESS;
            }
            case "unset" -> declarations.unset(arguments);
            case "getopts" -> getopts(arguments);
            case "shift" -> shift(arguments.isEmpty() ? "1" : String.join(" ", arguments));
            case "set" -> set(line, arguments);
            case "shopt" ->
                String.join(" ", arguments).matches("-[su]( (null|dot|ext)glob| globstar)+")
                        ? Status.SUCCESS
                        : notFollowed("that use of shopt");
            case "eval" -> {
                shell.runner.run(line, String.join(" ", arguments));
                yield shell.state().status;
            }
            case "source", "." -> source(words);
            case "cd", "pushd" ->
                changeFolder(
                        name,
                        arguments.stream().filter(word -> !word.equals("--")).toList());
            case "popd" -> popFolder(arguments);
            case "pwd" -> printed(arguments.isEmpty() ? Optional.of(shell.absoluteFolder() + "\n") : Optional.empty());
            case "echo" -> printed(PrintingCommands.echo(arguments));
            case "printf" -> printf(arguments);
            case "trap" -> trap(arguments);
            case "wait" -> waitForJobs(arguments);
            default ->
                Declarations.COMMANDS.matcher(name).matches()
                        ? declarations.declare(
                                name,
                                arguments.stream()
                                        .map(word -> "'" + word.replace("'", "'\\''") + "'")
                                        .toList())
                        : notFollowed(name);
        };
    }

    private List<String> arguments() {
        return shell.variables().get(Variables.ARGUMENTS).values();
    }

    private void setArguments(List<String> values) {
        shell.store(line, Variables.ARGUMENTS, Variable.UNSET.withList(values));
    }

    /** Interprets {@code getopts} only for the case that the arguments do not start with an option. */
    private Status getopts(List<String> arguments) {
        String first = arguments().isEmpty() ? "" : arguments().get(0);
        if (arguments.size() != 2 || first.matches("(?s)-.*|.*\\P{Print}.*")) {
            return notFollowed("getopts with options");
        }
        shell.assign(line, arguments.get(1), "?");
        return Status.FAILURE;
    }

    private Status waitForJobs(List<String> arguments) {
        shell.backgroundClient = 0;
        if (arguments.isEmpty()) {
            return Status.SUCCESS;
        }
        return arguments.contains("-p")
                ? notFollowed("wait -p")
                : setupStep("it is the status of a command in the background");
    }

    private Status leave(String name, List<String> arguments) {
        String code = arguments.isEmpty() ? "" : shell.unknowns.withUnsetAsEmpty(arguments.get(0));
        boolean isExit = name.equals("exit");
        if (isExit && arguments.isEmpty() && shell.hasLoggedIn && shell.functionScope == 0) {
            // In pasted notes, this exit only leaves a container or a login, and more commands follow.
            shell.hasLoggedIn = false;
            shell.script.assumptions().put(line, "its exit is taken to leave the shell that an earlier line opened");
            return Status.SUCCESS;
        } else if (!isExit && !shell.flow.isWithin(Target.RETURN)) {
            return Status.of(2);
        } else if (arguments.size() > 1 || (Unknowns.isKnown(code) && !code.matches("(-?\\d{1,9})?"))) {
            return notFollowed(name + " with that status");
        }
        Status status;
        if (code.isEmpty()) {
            status = shell.state().status;
        } else if (Unknowns.isKnown(code)) {
            status = Status.of(Long.parseLong(code));
        } else {
            status = Status.unknown(shell.unknowns.derivedFrom(code));
        }
        shell.state().status = status;
        shell.flow.jump(line, isExit ? Target.EXIT : Target.RETURN, 1);
        return status;
    }

    private Status leaveLoop(String name, List<String> arguments) {
        Target target = name.equals("break") ? Target.BREAK : Target.CONTINUE;
        String count = arguments.isEmpty() ? "1" : String.join(" ", arguments);
        boolean isFollowed = !shell.flow.isWithin(Target.BREAK)
                || (count.matches("[1-9]") && shell.flow.jump(line, target, Integer.parseInt(count)));
        return isFollowed
                ? Status.SUCCESS
                : notFollowed(name + " out of a function, a subshell or more loops than there are");
    }

    private Status shift(String count) {
        if (!count.matches("\\d{1,6}")
                || shell.hasUnknownLength(shell.variables().get(Variables.ARGUMENTS))) {
            String mark = shell.unknowns.of(line, "which arguments shift leaves is not known");
            setArguments(List.of(shell.unknowns.split(mark)));
            return Status.unknown(mark);
        } else if (Integer.parseInt(count) > arguments().size()) {
            return Status.FAILURE;
        }
        setArguments(arguments().stream().skip(Integer.parseInt(count)).toList());
        return Status.SUCCESS;
    }

    Status set(int at, List<String> arguments) {
        line = at;
        for (int i = 0; i < arguments.size(); i++) {
            String word = arguments.get(i);
            if (word.equals("--") || (!word.matches("(?s)[-+].*") && !Unknowns.isWhollyUnknown(word))) {
                setArguments(arguments.subList(word.equals("--") ? i + 1 : i, arguments.size()));
                break;
            } else if (!word.matches("[-+][a-zA-Z]+")) {
                return notFollowed("that use of set");
            }
            for (String letter : word.substring(1).split("", word.length() - 1)) {
                String option = letter.equals("o") && i + 1 < arguments.size()
                        ? arguments.get(++i)
                        : OPTION_LETTERS.getOrDefault(letter, letter);
                if (OPTION_LETTERS.containsValue(option) || option.equals("pipefail")) {
                    shell.state().set(Option.valueOf(option.toUpperCase(Locale.ROOT)), word.startsWith("-"));
                } else if (!option.matches(HARMLESS_OPTIONS)) {
                    return notFollowed("that option of set");
                }
            }
        }
        return Status.SUCCESS;
    }

    private Status source(List<String> words) {
        int at = line;
        String file = words.size() > 1 ? words.get(1) : "";
        if (ACTIVATION.matcher(file).matches()) {
            shell.changesMachine(at, words);
            shell.ignore(at, at, words.get(0));
            return setupStep("it is not known whether that installation is there");
        }
        String text = streams.textOfScript(file).orElse(null);
        if (text == null || words.size() > 2 || !Unknowns.isKnown(text)) {
            shell.ignore(at, at, words.get(0));
            String name = Text.oneLine(Unknowns.knownPartOf(file), 100);
            return shell.loseTrack(
                    at,
                    words.size() > 2
                            ? "source with arguments is not followed"
                            : "the sourced file " + name + " cannot be read here, and may set any variable");
        }
        String outer = shell.currentFile;
        shell.currentFile = file;
        shell.flow.within(Target.RETURN, () -> shell.runner.run(at, text));
        shell.currentFile = outer;
        return shell.state().status;
    }

    /**
     * Interprets {@code cd} or {@code pushd}. A missing folder is not a failure, since an earlier line may make it or
     * it may exist on the machine that the script was written for.
     */
    private Status changeFolder(String name, List<String> arguments) {
        State state = shell.state();
        String typed = "-";
        if (arguments.isEmpty() && name.equals("cd")) {
            typed = Objects.toString(shell.variables().get("HOME").value(), "-");
        } else if (arguments.size() == 1) {
            typed = arguments.get(0);
        }
        if (name.equals("pushd")) {
            state.folderStack = Copies.plus(state.folderStack, state.folder);
            streams.print(line, shell.unknowns.of(line, "it is a command's output"));
        }
        state.folder = typed.matches("(?s)[-+].*")
                ? shell.unknowns.of(line, "that use of " + name + " is not followed")
                : state.pathOf(typed);
        boolean isThere = Unknowns.isKnown(state.folder) && new File(shell.absoluteFolder()).isDirectory();
        return isThere ? Status.SUCCESS : setupStep("it is not known whether that folder is there");
    }

    private Status popFolder(List<String> arguments) {
        State state = shell.state();
        int last = state.folderStack.size() - 1;
        state.folder = last < 0 || !arguments.isEmpty()
                ? shell.unknowns.of(line, "that use of popd is not followed")
                : state.folderStack.get(last);
        state.folderStack = arguments.isEmpty() ? state.folderStack.subList(0, Math.max(0, last)) : List.of();
        streams.print(line, shell.unknowns.of(line, "it is a command's output"));
        return setupStep("it is not known whether that folder is there");
    }

    private Status printf(List<String> arguments) {
        if (arguments.isEmpty() || !arguments.get(0).startsWith("-v")) {
            printed(PrintingCommands.printf(arguments).filter(text -> !shell.unknowns.isSplit(text)));
            return statusOfPrintf(arguments);
        } else if (arguments.size() < 3 || !(arguments.get(0) + " " + arguments.get(1)).matches("-v [A-Za-z_]\\w*")) {
            return notFollowed("that use of printf -v");
        }
        shell.assign(
                line,
                arguments.get(1),
                PrintingCommands.printf(arguments.subList(2, arguments.size()))
                        .orElseGet(() -> shell.unknowns.of(line, "that format of printf is not read")));
        return statusOfPrintf(arguments.subList(2, arguments.size()));
    }

    private Status statusOfPrintf(List<String> arguments) {
        return PrintingCommands.printfMayFail(arguments)
                ? Status.unknown(shell.unknowns.of(line, "printf may be given a word where it needs a number"))
                : Status.SUCCESS;
    }

    private Status printed(Optional<String> text) {
        streams.print(line, text.orElseGet(() -> shell.unknowns.of(line, "that escape, format or option is not read")));
        return Status.SUCCESS;
    }

    private Status trap(List<String> arguments) {
        List<String> words =
                arguments.stream().filter(word -> !word.equals("--")).toList();
        String signals = String.join(" ", words.subList(Math.min(1, words.size()), words.size()))
                .toUpperCase(Locale.ROOT);
        if (signals.matches("(?s).*(DEBUG|RETURN).*") || !Unknowns.isKnown(signals)) {
            return notFollowed("that trap");
        } else if (!signals.isEmpty()) {
            traps.put(line, words.get(0));
            if (signals.contains("ERR")) {
                shell.state().set(Option.ERROR_TRAP, !words.get(0).matches("-?"));
            }
        }
        return Status.SUCCESS;
    }

    private Status setupStep(String cause) {
        return Status.unknown(shell.unknowns.of(line, cause, Unknowns.Source.SETUP_STEP));
    }

    private Status notFollowed(String what) {
        return shell.loseTrack(line, what + " is not followed");
    }
}
