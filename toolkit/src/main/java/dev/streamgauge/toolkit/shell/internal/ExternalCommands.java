package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.Unknowns.Source;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the programs that a script starts, also under wrappers, containers and child shells. Servers and clients
 * are added to the plan, and a command that may hide one is refused. For any other program it models only the files,
 * the output and the exit status, and notes whether the program checks a server's readiness, is a setup step or changes
 * the machine.
 */
final class ExternalCommands {
    private static final Pattern SHELL = Pattern.compile("(.*/)?(ba)?sh");

    /** These programs change no file that they name, and start no command that they mention. */
    private static final Pattern ONLY_READS = Pattern.compile(
            "cat|[ef]?grep|head|tail|ls|wc|du|stat|file|diff|chmod|jq|\\w+sum|p?kill.*|pgrep|which|type|command|echo|printf|log.*|info");

    private static final Pattern SETTINGS_FILE = Pattern.compile("(?s)[^-].*\\.(ya?ml|jsonl?|toml|jinja2?|env|sh|csv)");
    private static final Pattern READINESS_CHECK = Pattern.compile(
            "(?s)(curl|wget) .*(health|ready|/ping|/v1/|_info|localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0).*|kill -0 .*|(nc|ps|pgrep|lsof|ss|netstat|jobs)( .*)?|(docker|podman) (logs|ps) .*");
    private static final Pattern CHANGES_MACHINE = Pattern.compile(
            "(?s)(python\\S* -m |uv )?(pip3?|conda|(micro)?mamba|apt(-get)?|yum|dnf) (-\\S+ )*(install|uninstall|activate|deactivate)( .*)?|git (-C \\S+ )?(checkout|switch|apply|reset|pull|stash).*"
                    + "|(deactivate|workon|make|cmake|patch|cpupower|sysctl)( .*)?|(module|spack) (load|swap|unload) .*|(nvidia|rocm|amd)-smi .*(-pl |-[lr]gc|-[lr]mc|-r?ac|--set|--power-limit|--lock|set ).*");
    private static final Pattern SETUP_COMMAND = Pattern.compile(
            "(?s)(mkdir|rm|cp|mv|ln|touch|chmod|chown|tar|unzip|sync|ulimit|p?kill(all)?|wget|curl|apt(-get)?|git clone|(hf|huggingface-cli) (download|login)|(docker|podman) (pull|build|rm|stop|kill|start))( .*)?");

    private final Shell shell;
    private final Streams streams;
    private final Builtins builtins;
    private final Map<String, DockerRun> containers = new HashMap<>();
    private @Nullable DockerRun container;
    private String wrapper = "";

    ExternalCommands(Shell shell, Streams streams, Builtins builtins) {
        this.shell = shell;
        this.streams = streams;
        this.builtins = builtins;
    }

    /**
     * Interprets one command. {@code environment} holds the variables that the program gets, and this method may change
     * it.
     */
    Status run(Statement.Command command, List<String> words, Variables environment, @Nullable String input) {
        int line = command.line();
        shell.limits.spend(line, (long) words.size() + environment.size());
        if (shell.recognizer.isServerOrClient(words)) {
            return plan(line, words, environment);
        }
        Optional<WrappedCommand> wrapped = WrappedCommand.of(
                words,
                rest -> shell.recognizer.isServerOrClient(rest)
                        || DockerRun.of(rest).isPresent()
                        || SHELL.matcher(rest.get(0)).matches());
        Optional<DockerRun> docker = DockerRun.of(words);
        int commands = IntStream.range(1, words.size() - 1)
                .takeWhile(i -> words.get(i).matches("-[a-z]+|pipefail"))
                .filter(i -> words.get(i).matches("-[a-z]*c[a-z]*"))
                .findFirst()
                .orElse(0);
        if (wrapped.isPresent()) {
            shell.limits.nested(
                    line,
                    0,
                    () -> shell.state().status = unwrap(command, words.get(0), wrapped.get(), environment, input));
        } else if (docker.isPresent()) {
            inContainer(command, words, docker.get(), environment);
        } else if (SHELL.matcher(words.get(0)).matches() && commands > 0) {
            inChildShell(line, words.subList(1, commands + 1), words.subList(commands + 1, words.size()), environment);
        } else {
            return runOther(command, words, input);
        }
        return shell.state().status;
    }

    private Status plan(int line, List<String> words, Variables environment) {
        State state = shell.state();
        boolean isClient = shell.recognizer.isClient(words);
        shell.flow.add(new Invocation(
                line,
                words,
                environment.exportedChanges(),
                environment.removed(),
                shell.loops,
                container,
                wrapper,
                state.folder,
                state.files,
                shell.machineChanges,
                isClient ? shell.backgroundClient : 0));
        if (isClient && shell.isInBackground) {
            shell.backgroundClient = line;
        }
        streams.printUnknown(
                line,
                shell.unknowns.of(line, "it is a command's output", isClient ? Source.MACHINE : Source.READINESS));
        return Status.SUCCESS;
    }

    private Status unwrap(
            Statement.Command command,
            String program,
            WrappedCommand wrapped,
            Variables environment,
            @Nullable String input) {
        if (wrapped.resetsEnvironment()) {
            String mark = shell.unknowns.of(command.line(), "sudo without -E may drop it");
            environment.exportedChanges().keySet().forEach(name -> environment.set(name, Variable.exported(mark)));
        }
        wrapped.unset().forEach(name -> environment.set(name, Variable.UNSET));
        wrapped.set().forEach((name, value) -> environment.set(name, Variable.exported(value)));
        String outer = wrapper;
        if (wrapped.affectsRun()) {
            wrapper = program;
        }
        Status status = run(command, wrapped.words(), environment, input);
        wrapper = outer;
        return status;
    }

    private void inContainer(Statement.Command command, List<String> words, DockerRun docker, Variables outside) {
        int line = command.line();
        DockerRun started = docker.isExec() ? containers.get(docker.target()) : docker;
        docker.values("--name").forEach(name -> containers.put(name, docker));
        Variables inside = new Variables(name -> Variable.NEVER_SET);
        Stream.of(started, docker)
                .filter(Objects::nonNull)
                .forEach(
                        options -> options.environment(name -> outside.get(name).isInEnvironment()
                                        ? outside.get(name).value()
                                        : null)
                                .forEach((name, value) -> inside.set(name, Variable.exported(value))));
        List<String> inner = docker.wholeCommand();
        shell.hasLoggedIn |= inner.isEmpty()
                || (inner.size() == 1 && SHELL.matcher(inner.get(0)).matches());
        DockerRun outerContainer = container;
        String outerWrapper = wrapper;
        int invocationsBefore = shell.script.invocations().size();
        container = started;
        if (started == null) {
            wrapper = docker.runtime() + " exec";
        }
        shell.runner.runInChild(
                line,
                new State(inside),
                () -> shell.state().status = inner.isEmpty() ? Status.SUCCESS : run(command, inner, inside, null));
        container = outerContainer;
        wrapper = outerWrapper;
        if (shell.script.invocations().size() == invocationsBefore) {
            // Check the whole command again, because an unknown option that takes no value would have hidden a server
            // or a client.
            shell.ignore(
                    line,
                    command.lastLine(),
                    words.get(0) + " "
                            + (inner.stream().anyMatch(word -> word.matches("(?s).*(kill|grep).*"))
                                    ? ""
                                    : String.join(" ", words)));
            shell.state().status = Status.unknown(shell.unknowns.of(
                    line,
                    "it is the status of a container",
                    shell.unknowns.isFrom(shell.state().status.code(), Source.READINESS)
                            ? Source.READINESS
                            : Source.MACHINE));
        }
    }

    private void inChildShell(
            int line, List<String> options, List<String> commandsAndArguments, Variables environment) {
        State child = new State(environment);
        child.folder = shell.state().folder;
        environment.set(
                Variables.ARGUMENTS,
                Variable.UNSET.withList(commandsAndArguments.stream().skip(2).toList()));
        shell.runner.runInChild(line, child, () -> {
            builtins.set(
                    line,
                    options.stream()
                            .map(word -> word.startsWith("-") ? word.replaceAll("[cli]", "") : word)
                            .filter(word -> !word.equals("-"))
                            .toList());
            String commands = commandsAndArguments.get(0);
            if (commands.matches("(?s).*\\$\\{?0.*")) {
                shell.loseTrack(line, "$0 of a child shell is not followed");
            }
            shell.runner.run(line, commands);
        });
    }

    private Status runOther(Statement.Command command, List<String> words, @Nullable String input) {
        int line = command.line();
        String program = Unknowns.knownPartOf(words.get(0)).replaceFirst("(?s).*/", "");
        List<String> arguments = words.subList(1, words.size());
        String all = String.join(" ", Copies.joined(List.of(program), arguments));
        String read = input != null ? input : shell.unknowns.of(line, "it is a command's output", Source.MACHINE);
        if (program.equals("tee")) {
            arguments.stream()
                    .filter(word -> !word.startsWith("-"))
                    .toList()
                    .forEach(file -> streams.append(
                            line,
                            streams.opened(line, file, arguments.contains("-a") || arguments.contains("--append")),
                            read));
        }
        Optional<String> printed = knownOutput(program, words, read);
        if (printed.isPresent()) {
            streams.print(line, printed.get());
            return Status.of(!(program.equals("expr") && printed.get().equals("0\n")));
        }
        boolean onlyReads = ONLY_READS.matcher(program).matches();
        if (!onlyReads) {
            requireNoHiddenCommand(line, program, words);
            arguments.forEach(word -> noteFileChange(line, program, word.replaceFirst("^-[\\w-]+=", "")));
        }
        // Only the command's first word is shown, since the rest may hold a password.
        shell.ignore(
                line,
                command.lastLine(),
                command.words().get(0).replaceFirst("=.*", "=") + " " + (onlyReads ? "" : all + "\n" + read));
        shell.ignore(line, line - 1, onlyReads ? "" : all);
        shell.hasLoggedIn |= program.matches("ssh|su|srun|salloc");
        if (CHANGES_MACHINE.matcher(all).matches()) {
            shell.changesMachine(line, words);
        }
        return unknownResult(
                line,
                program,
                arguments,
                read + Text.join("", arguments, word -> streams.textOf(word).orElse("")));
    }

    private Optional<String> knownOutput(String program, List<String> words, String input) {
        if (program.equals("tee") || (program.equals("cat") && words.size() == 1)) {
            return Optional.of(input);
        } else if (program.equals("cat") && words.size() == 2) {
            return streams.textOf(words.get(1));
        }
        String folder = shell.absoluteFolder();
        return Unknowns.isKnown(String.join("", words) + folder)
                ? PrintingCommands.outputOf(words, input, folder)
                : Optional.empty();
    }

    /** Refuses a command that may be a server or a client under another name, and a script that holds one. */
    private void requireNoHiddenCommand(int line, String program, List<String> words) {
        List<String> set = words.stream()
                .map(shell.unknowns::withUnsetAsEmpty)
                .filter(word -> !word.isEmpty())
                .toList();
        if (!set.isEmpty() && shell.recognizer.mayBeServerOrClient(set)) {
            throw shell.unknowns.error(line, "which program this starts", String.join("", set));
        }
        boolean isShell = SHELL.matcher(program).matches() || program.equals("sbatch");
        Optional<String> file = Optional.empty();
        if (isShell) {
            file = words.stream().skip(1).filter(word -> !word.startsWith("-")).findFirst();
        } else if (words.get(0).contains("/")) {
            file = Optional.of(words.get(0));
        }
        if (file.flatMap(streams::textOfScript)
                .map(text -> text.replaceAll("(?m)^\\s*#.*", ""))
                .filter(text -> shell.recognizer.containsServerOrClient(text)
                        || text.lines().anyMatch(shell.recognizer::startsWithServerOrClient)
                        || Unknowns.isWhollyUnknown(text))
                .isPresent()) {
            throw new ScriptException(
                    line,
                    "this runs another script that may start a server or a client. Read that script with `source`, or put its commands here");
        }
    }

    private void noteFileChange(int line, String program, String file) {
        if (streams.textOf(file).isPresent()
                || (SETTINGS_FILE.matcher(file).matches()
                        && !SHELL.matcher(program).matches())) {
            streams.write(
                    line,
                    shell.state().fileOf(file),
                    program.equals("rm") ? "" : shell.unknowns.of(line, "a program may have changed the file"));
        }
    }

    /**
     * Prints unknown output and returns the program's status. If its input, {@code read}, depends on a server's
     * readiness, so do its output and status.
     */
    private Status unknownResult(int line, String program, List<String> arguments, String read) {
        String all = (program + " " + String.join(" ", arguments)).strip();
        boolean isAboutServer = READINESS_CHECK.matcher(all).matches()
                || shell.unknowns.isFrom(read + (program.matches("kill|sleep") ? "" : all), Source.READINESS);
        boolean isOneChangingWord = program.equals("mktemp")
                || (program.equals("date")
                        && arguments.stream().anyMatch(word -> word.matches("\\+(%[-YymdHMSsNFTj]|[^%\\s])+")));
        Source outputSource = Source.MACHINE;
        if (isAboutServer) {
            outputSource = Source.READINESS;
        } else if (isOneChangingWord) {
            outputSource = Source.CHANGING;
        }
        String output = shell.unknowns.of(line, "it is a command's output", outputSource);
        // The folder that `which` prints is unknown, but the program's name is known.
        streams.printUnknown(
                line,
                all.matches("(which|command -v) [\\w.-]+")
                        ? output + "/" + arguments.get(arguments.size() - 1)
                        : output);
        if (program.matches("sleep|date|mktemp") || all.startsWith("mkdir -p ")) {
            return Status.SUCCESS;
        }
        Source statusSource = Source.MACHINE;
        if (isAboutServer) {
            statusSource = Source.READINESS;
        } else if (SETUP_COMMAND.matcher(all).matches()
                || CHANGES_MACHINE.matcher(all).matches()) {
            statusSource = Source.SETUP_STEP;
        }
        return Status.unknown(shell.unknowns.of(line, "it rests on whether a command succeeds", statusSource));
    }
}
