package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.toolkit.shell.internal.ControlFlow.Target;
import dev.streamgauge.toolkit.shell.internal.State.Option;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptParser;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement.Command;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Walks a script's statements as bash would, to find the servers and clients that the script starts, but runs no
 * program. It is the entry point of this package. Each statement leaves its exit status in the {@link State}.
 */
public final class Interpreter implements Shell.Runner {
    private static final int MAX_ITERATIONS = 10_000;

    /** A package manager's hook only defines its command for activating an installation. */
    private static final Pattern ACTIVATION_HOOK =
            Pattern.compile("(?s)eval \"?\\$\\(\\S*(conda|mamba|pyenv)\\S* .*(hook|init).*");

    /** Prose may tell its reader to set a variable between two servers. */
    private static final Pattern SETS_A_VARIABLE = Pattern.compile("\\b(export \\w+=|unset [A-Z]\\w+)");

    private final Shell shell;
    private final ControlFlow flow;
    private final Streams streams;
    private final Builtins builtins;
    private final ExternalCommands programs;

    /**
     * This counts the conditions that enclose the current command. Inside a condition, a failure does not end a script
     * under {@code set -e}.
     */
    private int openConditions;

    private int line;

    private Interpreter(String text, Script.Start start, Script.Recognizer recognizer) {
        this.shell = new Shell(text, start, recognizer, this);
        this.flow = shell.flow;
        this.streams = new Streams(shell);
        this.builtins = new Builtins(shell, streams);
        this.programs = new ExternalCommands(shell, streams, builtins);
    }

    /**
     * Works out the servers and clients that a script would start.
     *
     * @throws ScriptException if they cannot be known without running the script
     */
    public static Script read(String text, Script.Start start, Script.Recognizer recognizer) {
        String plain = Unknowns.withoutMarks(text).replace('\0', '\ufffd');
        Interpreter interpreter = new Interpreter(plain, start, recognizer);
        interpreter.runScript(ScriptParser.parseWithProse(plain, recognizer::containsServerOrClient));
        return interpreter.shell.script;
    }

    private void runScript(Statement statements) {
        Script script = shell.script;
        flow.within(Target.EXIT, () -> {
            run(statements);
            if (!flow.isReachable() && script.invocations().isEmpty()) {
                throw new ScriptException(
                        flow.jumpLine(),
                        "the script would stop here. Give it the arguments or variables that it asks for, as in --env 1=VALUE or --env NAME=VALUE",
                        true);
            } else if (!flow.isReachable()) {
                script.assumptions().put(flow.jumpLine(), "the script ends here");
            }
        });
        int invocationsBefore = script.invocations().size();
        flow.state.set(Option.NOUNSET, false);
        new TreeMap<>(builtins.traps).forEach((at, commands) -> {
            inSubshell(() -> run(at, commands));
            if (script.invocations().size() > invocationsBefore) {
                throw Shell.cannotFollow(at);
            }
        });
    }

    @Override
    public String outputOf(int at, String commands) {
        return streams.captured(() -> inSubshell(() -> {
                    flow.state.set(Option.ERREXIT, false);
                    parsed(at, commands.replaceFirst("^\\s*<(?![<(])", "cat <")).ifPresentOrElse(this::run, () -> {
                        String mark = shell.unknowns.of(at, "it is a command's output", Unknowns.Source.MACHINE);
                        streams.print(at, mark);
                        flow.state.status = Status.unknown(mark);
                    });
                }))
                .replaceFirst("\\n++\\z", "");
    }

    @Override
    public void run(int at, String commands) {
        parsed(at, commands)
                .ifPresentOrElse(
                        this::run,
                        () -> flow.state.status =
                                shell.loseTrack(at, "the commands that this line runs cannot be read"));
    }

    private Optional<Statement> parsed(int at, String commands) {
        shell.limits.spend(at, commands.length());
        try {
            return Optional.of(ScriptParser.parseStrictly(commands, at));
        } catch (ScriptException error) {
            if (shell.recognizer.containsServerOrClient(commands)) {
                throw error;
            }
            return Optional.empty();
        }
    }

    @Override
    public void runInChild(int at, State child, Runnable commands) {
        int outerConditions = openConditions;
        int outerScope = shell.functionScope;
        openConditions = 0;
        shell.functionScope = 0;
        child.files = flow.state.files;
        child.lostTrackMark = flow.state.lostTrackMark;
        shell.limits.nested(at, 0, () -> inShell(child, commands));
        openConditions = outerConditions;
        shell.functionScope = outerScope;
    }

    private void inSubshell(Runnable commands) {
        inShell(flow.copyOfState(line), commands);
    }

    /** Runs commands in a separate shell, of which only the files and the exit status are kept. */
    private void inShell(State own, Runnable commands) {
        State outer = flow.state;
        flow.state = own;
        flow.within(Target.EXIT, commands);
        outer.files = flow.state.files;
        outer.status = flow.state.status;
        flow.state = outer;
    }

    private void run(Statement statement) {
        run(statement, null);
    }

    /**
     * Runs a statement. {@code piped} is the output of the previous stage of a pipe. Only a simple command gets it,
     * since it is not known how much each of several commands would read.
     */
    private void run(Statement statement, @Nullable String piped) {
        shell.limits.nested(line, InterpreterLimits.WORK_PER_STATEMENT, () -> {
            if (statement instanceof Command command) {
                command(command, piped);
            } else {
                compound(statement);
            }
        });
        if (statement instanceof Command
                || statement instanceof Statement.Subshell
                || statement instanceof Statement.Pipe
                || statement instanceof Statement.Test) {
            stopAtFailure();
        }
    }

    private void compound(Statement statement) {
        if (statement instanceof Statement.Sequence sequence) {
            runSequence(sequence.statements());
        } else if (statement instanceof Statement.Subshell subshell) {
            inSubshell(() -> run(subshell.inner()));
        } else if (statement instanceof Statement.Background background) {
            inBackground(background.inner());
        } else if (statement instanceof Statement.Redirected redirected) {
            streams.redirected(redirected.line(), redirected.redirections(), null, input -> run(redirected.inner()));
        } else if (statement instanceof Statement.Pipe pipe) {
            pipe(pipe.stages());
        } else if (statement instanceof Statement.Not not) {
            condition(not.inner());
            if (flow.isReachable()) {
                flow.state.status = flow.state.status.negated();
            }
        } else if (statement instanceof Statement.Test test) {
            condition(test.expression());
        } else if (statement instanceof Statement.Comparison comparison) {
            line = comparison.line();
            setStatus(new Conditionals(shell, line).ofComparison(comparison.words()));
        } else if (statement instanceof Statement.Choice choice) {
            choose(choice);
        } else if (statement instanceof Statement.Case choice) {
            line = choice.line();
            String subject = shell.unknowns.withUnsetAsEmpty(new Expander(shell, line).value(choice.subject()));
            chooseArm(choice, subject, 0, flow.state.status);
        } else if (statement instanceof Statement.ForEach each) {
            forEach(each);
        } else if (statement instanceof Statement.While loop) {
            flow.within(Target.BREAK, () -> repeat(loop, () -> condition(loop.test())));
        } else if (statement instanceof Statement.FunctionDefinition function) {
            flow.state.functions = Copies.plus(flow.state.functions, function.name(), function);
            flow.state.status = Status.SUCCESS;
        } else if (statement instanceof Statement.Prose prose) {
            shell.ignore(prose.line(), prose.lastLine(), prose.text());
            if (SETS_A_VARIABLE.matcher(prose.text()).find()) {
                shell.changesMachine(prose.line(), List.of(prose.text()));
            }
            flow.state.status = Status.unknown(shell.unknowns.of(
                    prose.line(), "it rests on a line that is not read as shell", Unknowns.Source.MACHINE));
        }
    }

    /**
     * Sets the status. Use this if computing the status may replace {@code flow.state}, since a direct assignment would
     * write to the old state.
     */
    private void setStatus(Status status) {
        flow.state.status = status;
    }

    private void runSequence(List<Statement> statements) {
        if (statements.isEmpty()) {
            flow.state.status = Status.SUCCESS;
        }
        for (Statement statement : statements) {
            if (!flow.isReachable()) {
                break;
            }
            run(statement);
        }
    }

    private void stopAtFailure() {
        Status status = flow.state.status;
        if (openConditions > 0 || !flow.isReachable() || status.succeeded()) {
            return;
        }
        if (status.failed() && shell.has(Option.ERROR_TRAP)) {
            shell.loseTrack(line, "a trap on ERR is not followed");
        } else if (status.failed() && shell.has(Option.ERREXIT)) {
            flow.jump(line, Target.EXIT, 1);
        } else if (shell.has(Option.ERREXIT)) {
            flow.mayExitOnError(line);
        }
    }

    private void condition(Statement test) {
        openConditions++;
        run(test);
        openConditions--;
    }

    private void inBackground(Statement statement) {
        boolean outer = shell.isInBackground;
        shell.isInBackground = true;
        inSubshell(() -> run(statement));
        shell.isInBackground = outer;
        flow.state.status = Status.SUCCESS;
    }

    private void pipe(List<Statement> stages) {
        Status before = flow.state.status;
        Status lastFailure = Status.SUCCESS;
        String piped = null;
        for (int i = 0; i < stages.size(); i++) {
            Statement stage = stages.get(i);
            String input = piped;
            flow.state.status = before;
            if (i < stages.size() - 1) {
                piped = streams.captured(() -> inSubshell(() -> run(stage, input)));
            } else {
                inSubshell(() -> run(stage, input));
            }
            Status own = flow.state.status;
            if (!own.succeeded()) {
                lastFailure = new Status(own.code(), own.failed() || lastFailure.failed());
            }
        }
        if (shell.has(Option.PIPEFAIL)) {
            flow.state.status = lastFailure;
        }
    }

    private void choose(Statement.Choice choice) {
        condition(choice.test());
        if (flow.isReachable()) {
            flow.choose(
                    choice.line(),
                    () -> Optional.ofNullable(choice.then()).ifPresent(this::run),
                    () -> Optional.ofNullable(choice.otherwise()).ifPresent(this::run));
        }
    }

    /**
     * Tries the arms of a {@code case} from this index on. An arm's body sees the status from before the {@code case}.
     */
    private void chooseArm(Statement.Case choice, String subject, int index, Status before) {
        if (index == choice.arms().size()) {
            flow.state.status = Status.SUCCESS;
            return;
        }
        Statement.Arm arm = choice.arms().get(index);
        Status matches = Status.FAILURE;
        for (int i = 0; i < arm.patterns().size() && !matches.succeeded(); i++) {
            Status own = new Conditionals(shell, choice.line())
                    .matches(
                            subject,
                            new Expander(shell, choice.line())
                                    .pattern(arm.patterns().get(i)));
            if (!own.failed()) {
                matches = own;
            }
        }
        flow.state.status = matches;
        flow.choose(
                choice.line(),
                () -> {
                    flow.state.status = before;
                    run(arm.body());
                },
                () -> chooseArm(choice, subject, index + 1, before));
    }

    private void forEach(Statement.ForEach loop) {
        line = loop.line();
        List<String> items = new Expander(shell, line).fields(loop.words());
        Map<String, String> outer = shell.loops;
        if (items.isEmpty()) {
            flow.state.status = Status.SUCCESS;
        }
        flow.within(Target.BREAK, () -> {
            for (String item : items) {
                if (!flow.isReachable()) {
                    break;
                }
                shell.loops = Copies.plus(outer, loop.name(), item);
                if (shell.unknowns.isSplit(item)) {
                    forUnknownItems(loop, shell.unknowns.derivedFrom(item));
                } else {
                    shell.assign(loop.line(), loop.name(), item);
                    flow.within(Target.CONTINUE, () -> run(loop.body()));
                }
            }
        });
        shell.loops = outer;
    }

    /** Runs a loop over unknown items. The body may run any number of times, and the variable may keep its value. */
    private void forUnknownItems(Statement.ForEach loop, String mark) {
        shell.variables().set(loop.name(), shell.variables().get(loop.name()).withValue(mark));
        repeat(
                new Statement.While(loop.line(), Statement.NOTHING, loop.body(), Statement.NOTHING),
                () -> setStatus(Status.unknown(mark)));
    }

    private void repeat(Statement.While loop, Runnable test) {
        int at = loop.line();
        // The body of a while loop sees the status 0 from its test. In an until loop or an arithmetic for loop, the
        // status that the body sees is not tracked.
        Status statusAtBodyStart = loop.test() instanceof Statement.Sequence
                ? Status.SUCCESS
                : Status.unknown(shell.unknowns.of(at, "$? at the start of this loop's body is not followed"));
        Status[] lastBodyStatus = {Status.SUCCESS};
        for (int iteration = 0; flow.isReachable(); iteration++) {
            flow.runIteration(at, iteration > MAX_ITERATIONS, () -> {
                test.run();
                Status testStatus = flow.state.status;
                if (!flow.isReachable()) {
                    return;
                }
                flow.state.status = lastBodyStatus[0];
                if (testStatus.failed()) {
                    flow.jump(at, Target.BREAK, 1);
                    return;
                } else if (!testStatus.isDecided()) {
                    flow.mayLeaveLoop(at, testStatus.code());
                }
                flow.state.status = statusAtBodyStart;
                flow.within(Target.CONTINUE, () -> run(loop.body()));
                lastBodyStatus[0] = flow.state.status;
                if (flow.isReachable()) {
                    condition(loop.step());
                }
            });
        }
    }

    private void command(Command command, @Nullable String piped) {
        line = command.line();
        List<String> prefix =
                command.words().stream().takeWhile(Declarations::isAssignment).toList();
        List<String> typed =
                command.words().subList(prefix.size(), command.words().size());
        String first = typed.isEmpty() ? "" : typed.get(0);
        Expander expander = new Expander(shell, line);
        Declarations declarations = new Declarations(shell, expander, line);
        int invocationsBefore = shell.script.invocations().size();
        if (Declarations.COMMANDS.matcher(first).matches()) {
            Status status = prefix.isEmpty()
                    ? declarations.declare(first, typed.subList(1, typed.size()))
                    : shell.loseTrack(line, "an assignment in front of " + first + " is not followed");
            streams.redirected(line, command.redirections(), null, input -> setStatus(status));
        } else if (ACTIVATION_HOOK.matcher(String.join(" ", typed)).matches()) {
            shell.ignore(line, command.lastLine(), first);
            setStatus(Status.SUCCESS);
        } else {
            // The * in `let n=m*2` is a pattern that no file matches.
            List<String> words = first.equals("let")
                    ? typed.stream().map(expander::value).toList()
                    : expander.fields(typed, first.matches("\\[|test"));
            if (words.isEmpty()) {
                prefix.forEach(declarations::assign);
                Status status = expander.hasSubstituted ? flow.state.status : Status.SUCCESS;
                streams.redirected(line, command.redirections(), null, input -> setStatus(status));
            } else {
                streams.redirected(
                        line,
                        command.redirections(),
                        piped,
                        input -> withAssignments(
                                prefix, declarations, () -> setStatus(call(command, first, words, input))));
            }
        }
        if (command.problem() != null
                && (typed.isEmpty() || shell.script.invocations().size() > invocationsBefore)) {
            throw command.problem();
        }
    }

    private void withAssignments(List<String> assignments, Declarations declarations, Runnable command) {
        List<String> outerNames = shell.assignedInFront;
        int scope = shell.variables().openScope();
        assignments.forEach(word -> declarations.assignFor(scope, word));
        shell.assignedInFront = Copies.joined(
                outerNames, assignments.stream().map(Declarations::nameIn).toList());
        command.run();
        shell.assignedInFront = outerNames;
        shell.variables().closeScopesAbove(scope - 1);
    }

    /**
     * Calls a function, a built-in command or a program. {@code typedName} is the first word before it was expanded.
     */
    private Status call(Command command, String typedName, List<String> words, @Nullable String input) {
        int at = command.line();
        String name = words.get(0);
        List<String> arguments = words.subList(1, words.size());
        Statement.FunctionDefinition function = flow.state.functions.get(name);
        boolean isExpanded = typedName.matches("(?s)\"?\\$.*") || !Unknowns.isKnown(typedName);
        if (function != null) {
            return callFunction(function, arguments);
        } else if (isExpanded
                && Unknowns.isWhollyUnknown(shell.unknowns.withUnsetAsEmpty(name))
                && !shell.recognizer.isServerOrClient(words)
                && (arguments.isEmpty() || !arguments.get(0).matches("[\\w./][\\w./-]*"))) {
            throw shell.unknowns.error(at, "which command this is", name);
        } else if (name.equals("command") && !arguments.isEmpty() && Builtins.has(arguments.get(0))) {
            return builtins.run(at, arguments, input);
        } else if (Builtins.has(name)) {
            return builtins.run(at, words, input);
        } else if (name.equals("exec")) {
            return replaceShell(command, arguments, input);
        } else if (name.equals("kill")
                && String.join(" ", command.words()).matches("(?s)kill( -(?!0|s)\\w*| --)* (0|-?\\$\\$)")) {
            return shell.loseTrack(at, "the script sends a signal to itself");
        }
        return programs.run(command, words, shell.variables().ofChild(), input);
    }

    private Status replaceShell(Command command, List<String> words, @Nullable String input) {
        if (words.isEmpty()) {
            // The redirections of a bare exec stay in effect, so it is no longer known where the streams lead.
            streams.printUnknown(command.line(), shell.unknowns.of(command.line(), "exec has redirected the output"));
            return streams.isCapturing()
                    ? shell.loseTrack(command.line(), "exec in a command substitution is not followed")
                    : Status.SUCCESS;
        }
        setStatus(programs.run(command, words, shell.variables().ofChild(), input));
        Status status = flow.state.status;
        flow.state.status = Status.SUCCESS;
        flow.jump(command.line(), Target.EXIT, 1);
        return status;
    }

    private Status callFunction(Statement.FunctionDefinition function, List<String> arguments) {
        int outerScope = shell.functionScope;
        flow.within(Target.RETURN, () -> {
            shell.functionScope = shell.variables().openScope();
            shell.variables().makeLocal(shell.functionScope, Variables.ARGUMENTS);
            shell.variables().set(Variables.ARGUMENTS, Variable.UNSET.withList(arguments));
            run(function.body());
        });
        shell.functionScope = outerScope;
        return flow.state.status;
    }
}
