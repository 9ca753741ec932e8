package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Holds what the parts of the interpreter share, such as the script's current state, and sets up the arguments and
 * variables that the script may read. It assigns variables, and records ignored lines, changes to the machine and the
 * line at which the interpreter loses track. It refuses to ignore a line that holds a server or a client.
 */
final class Shell {
    private static final Pattern ASSIGNED = Pattern.compile(
            "(?m)(?:^|[;)]|then|else)[ \\t]*+(?:local |export )?([A-Za-z_]\\w*+)\\+?=(?!.{0,200}?\\$\\{?\\1\\b)");

    /** A script may read these inherited variables. They hold no secret, and scripts often append to them. */
    private static final Pattern READABLE = Pattern.compile("HOME|PATH|PYTHONPATH|(LD_)?LIBRARY_PATH|CPATH|LD_PRELOAD");

    final Unknowns unknowns = new Unknowns();
    final Script script = new Script(new ArrayList<>(), unknowns, new TreeMap<>(), new TreeMap<>());
    final InterpreterLimits limits = new InterpreterLimits();
    final Script.Recognizer recognizer;
    final ControlFlow flow;
    final Runner runner;
    final Path file;
    private final Set<String> assigned;

    /** This is the file that is being interpreted, which changes under {@code source}. */
    String currentFile;

    /** This is the variable scope of the running function, or 0 outside any function. */
    int functionScope;

    /** These variables are assigned in front of the commands that are running. */
    List<String> assignedInFront = List.of();

    Map<String, String> loops = Map.of();
    Map<Integer, String> machineChanges = Map.of();
    boolean isInBackground;

    /**
     * This is the line of the last client that was started in the background and not waited for, or 0 if there is none.
     */
    int backgroundClient;

    /**
     * This is true once a line has opened a shell in a container or on another machine, which pasted notes then leave
     * with {@code exit}.
     */
    boolean hasLoggedIn;

    /** Interprets commands that are nested inside other commands. */
    interface Runner {
        /** Returns the output of the commands, as in a command substitution. */
        String outputOf(int line, String commands);

        /** Interprets the commands in the current shell. */
        void run(int line, String commands);

        /** Interprets the commands in a child shell that starts from this state. */
        void runInChild(int line, State child, Runnable commands);
    }

    Shell(String text, Script.Start start, Script.Recognizer recognizer, Runner runner) {
        this.recognizer = recognizer;
        this.runner = runner;
        this.file = start.file();
        this.currentFile = file.toString();
        this.assigned = new HashSet<>(Text.found(ASSIGNED, text));
        Map<String, String> given = new LinkedHashMap<>(start.given());
        given.replaceAll((name, value) -> Unknowns.withoutMarks(value));
        Variables variables = new Variables(name -> outside(name, given, start.inherited()));
        int arguments = IntStream.rangeClosed(1, 9)
                .filter(number -> given.containsKey("" + number))
                .max()
                .orElse(0);
        variables.set(
                Variables.ARGUMENTS,
                Variable.UNSET.withList(IntStream.rangeClosed(1, arguments)
                        .mapToObj(Integer::toString)
                        .map(name -> given.getOrDefault(name, unknowns.unset(1, name)))
                        .toList()));
        this.flow = new ControlFlow(new State(variables), script, recognizer, limits, given);
    }

    private Variable outside(String name, Map<String, String> given, Map<String, String> inherited) {
        String value = given.getOrDefault(name, inherited.get(name));
        if (value == null) {
            return READABLE.matcher(name).matches() ? Variable.UNSET : Variable.NEVER_SET;
        }
        return Variable.exported(
                given.containsKey(name) || READABLE.matcher(name).matches()
                        ? Unknowns.withoutMarks(value)
                        : unknowns.inherited(name));
    }

    State state() {
        return flow.state;
    }

    Variables variables() {
        return flow.state.variables;
    }

    boolean has(State.Option option) {
        return flow.state.options.contains(option);
    }

    /**
     * Returns whether the script assigns this variable somewhere, in which case leaving it unset is its author's
     * choice.
     */
    boolean assigns(String name) {
        return assigned.contains(name);
    }

    /** Returns the characters of IFS, at which expansions are split into fields. */
    String separators() {
        return Objects.requireNonNullElse(variables().get("IFS").value(), " \t\n");
    }

    void assign(int line, String name, String value) {
        Variable before = variables().get(name);
        boolean isConverted = before.has(Variable.Attribute.INTEGER) && !value.matches("0|-?[1-9]\\d{0,17}");
        String resolved = flow.resolved(
                name, isConverted ? unknowns.of(line, "declare -i is followed only for plain numbers") : value);
        if (!hasUnknownLength(before)) {
            store(
                    line,
                    name,
                    before.withValue(resolved)
                            .with(
                                    Variable.Attribute.EXPORTED,
                                    before.has(Variable.Attribute.EXPORTED) || has(State.Option.ALLEXPORT)));
        }
    }

    void store(int line, String name, Variable variable) {
        limits.spend(line, variable.items().size());
        if (variables().get(name).has(Variable.Attribute.READ_ONLY)) {
            loseTrack(line, "a read-only variable is changed");
        }
        variables().set(name, variable);
    }

    /** Returns whether an array holds an unknown value that stands for any number of items. */
    boolean hasUnknownLength(Variable variable) {
        return variable.isArray() && variable.items().values().stream().anyMatch(unknowns::isSplit);
    }

    /**
     * Records that a line may have changed the shell in a way that is not modelled. Every variable is unknown from then
     * on, and every later server or client is refused.
     */
    Status loseTrack(int line, String cause) {
        String mark = unknowns.of(line, cause);
        state().lostTrackMark = Objects.requireNonNullElse(state().lostTrackMark, mark);
        return Status.unknown(mark);
    }

    /** Returns the current folder as {@code pwd} prints it. */
    String absoluteFolder() {
        return state().fileOf(".");
    }

    /** Records these lines as ignored, or refuses them if their text holds a server or a client. */
    void ignore(int from, int to, String text) {
        if (recognizer.containsServerOrClient(text)) {
            throw cannotFollow(from);
        }
        String first =
                Unknowns.withoutMarks(text.strip().split("[\\s\\\\]+", 2)[0].replaceFirst("=.*", ""));
        IntStream.rangeClosed(from, to)
                .forEach(number -> script.ignored().put(number, Text.oneLine(first, 20) + " ..."));
    }

    /** Records a command that installs or chooses software, or that tunes the machine. */
    void changesMachine(int line, List<String> words) {
        machineChanges = Copies.plus(machineChanges, line, Unknowns.knownPartOf(String.join(" ", words)));
    }

    static ScriptException cannotFollow(int line) {
        return new ScriptException(
                line,
                "this starts a server or a client in a way that cannot be followed. Put that command on a line of its own; --image and --place say where it runs");
    }
}
