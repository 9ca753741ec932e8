package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.shell.internal.Unknowns.Source;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptFault;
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

/** The programs that a script starts. Servers and clients are planned; any other can change only files, its output and its status. */
final class ExternalCommands {
    private static final Pattern SHELL = Pattern.compile("(.*/)?(ba)?sh");

    /** These change no file that they name, and start no command that they mention. */
    private static final Pattern ONLY_READS = Pattern.compile(
            "cat|[ef]?grep|head|tail|ls|wc|du|stat|file|diff|chmod|jq|\\w+sum|p?kill.*|pgrep|which|type|command|echo|printf|log.*|info");

    private static final Pattern SETTINGS_FILE = Pattern.compile("(?s)[^-].*\\.(ya?ml|jsonl?|toml|jinja2?|env|sh|csv)");
    private static final Pattern ASKS_SERVER = Pattern.compile(
            "(?s)(curl|wget) .*(health|ready|/ping|/v1/|_info|localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0).*|kill -0 .*|(nc|ps|pgrep|lsof|ss|netstat|jobs)( .*)?|(docker|podman) (logs|ps) .*");
    private static final Pattern CHANGES_MACHINE = Pattern.compile(
            "(?s)(python\\S* -m |uv )?(pip3?|conda|(micro)?mamba|apt(-get)?|yum|dnf) (-\\S+ )*(install|uninstall|activate|deactivate)( .*)?|git (-C \\S+ )?(checkout|switch|apply|reset|pull|stash).*"
                    + "|(deactivate|workon|make|cmake|patch|cpupower|sysctl)( .*)?|(module|spack) (load|swap|unload) .*|(nvidia|rocm|amd)-smi .*(-pl |-[lr]gc|-[lr]mc|-r?ac|--set|--power-limit|--lock|set ).*");
    private static final Pattern SETS_UP = Pattern.compile(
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

    /** {@code environment} is what the program gets, and is changed. */
    Status run(Statement.Command command, List<String> words, Variables environment, @Nullable String input) {
        int line = command.line();
        shell.budget.spend(line, (long) words.size() + environment.size());
        if (shell.sought.isOne(words)) {
            return plan(line, words, environment);
        }
        Optional<WrappedCommand> wrapped = WrappedCommand.of(
                words,
                rest -> shell.sought.isOne(rest)
                        || DockerRun.of(rest).isPresent()
                        || SHELL.matcher(rest.get(0)).matches());
        Optional<DockerRun> docker = DockerRun.of(words);
        int commands = IntStream.range(1, words.size() - 1)
                .takeWhile(i -> words.get(i).matches("-[a-z]+|pipefail"))
                .filter(i -> words.get(i).matches("-[a-z]*c[a-z]*"))
                .findFirst()
                .orElse(0);
        if (wrapped.isPresent()) {
            shell.budget.nested(
                    line,
                    0,
                    () -> shell.state().status = unwrap(command, words.get(0), wrapped.get(), environment, input));
        } else if (docker.isPresent()) {
            inContainer(command, words, docker.get(), environment);
        } else if (SHELL.matcher(words.get(0)).matches() && commands > 0) {
            inChildShell(line, words.subList(1, commands + 1), words.subList(commands + 1, words.size()), environment);
        } else {
            return other(command, words, input);
        }
        return shell.state().status;
    }

    private Status plan(int line, List<String> words, Variables environment) {
        State state = shell.state();
        boolean isClient = shell.sought.isClient(words);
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
        shell.backgroundClient = isClient && shell.isInBackground ? line : shell.backgroundClient;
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
        wrapper = wrapped.isInfluential() ? program : wrapper;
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
                        options -> options.environment(name -> outside.get(name).reachesPrograms()
                                        ? outside.get(name).value()
                                        : null)
                                .forEach((name, value) -> inside.set(name, Variable.exported(value))));
        List<String> inner = docker.wholeCommand();
        shell.hasLoggedIn |= inner.isEmpty()
                || (inner.size() == 1 && SHELL.matcher(inner.get(0)).matches());
        DockerRun outerContainer = container;
        String outerWrapper = wrapper;
        int known = shell.script.invocations().size();
        container = started;
        wrapper = started == null ? docker.runtime() + " exec" : wrapper;
        shell.runner.runInChild(
                line,
                new State(inside),
                () -> shell.state().status = inner.isEmpty() ? Status.SUCCESS : run(command, inner, inside, null));
        container = outerContainer;
        wrapper = outerWrapper;
        if (shell.script.invocations().size() == known) {
            // An option that takes no value and is not known would have hidden the command.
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

    private Status other(Statement.Command command, List<String> words, @Nullable String input) {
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
            arguments.forEach(word -> mayChange(line, program, word.replaceFirst("^-[\\w-]+=", "")));
        }
        // No more than its first word is shown, since the rest may hold a password.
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
        if (!set.isEmpty() && shell.sought.mayBeOne(set)) {
            throw shell.unknowns.fault(line, "which program this starts", String.join("", set));
        }
        boolean isShell = SHELL.matcher(program).matches() || program.equals("sbatch");
        Optional<String> file = isShell
                ? words.stream().skip(1).filter(word -> !word.startsWith("-")).findFirst()
                : Optional.of(words.get(0)).filter(word -> word.contains("/"));
        if (file.flatMap(streams::textOfScript)
                .map(text -> text.replaceAll("(?m)^\\s*#.*", ""))
                .filter(text -> shell.sought.isIn(text)
                        || text.lines().anyMatch(shell.sought::startsWithOne)
                        || Unknowns.isWhollyUnknown(text))
                .isPresent()) {
            throw new ScriptFault(
                    line,
                    "this runs another script that may start a server or a client. Read that script with `source`, or put its commands here");
        }
    }

    private void mayChange(int line, String program, String file) {
        if (streams.textOf(file).isPresent()
                || (SETTINGS_FILE.matcher(file).matches()
                        && !SHELL.matcher(program).matches())) {
            streams.write(
                    line,
                    shell.state().fileOf(file),
                    program.equals("rm") ? "" : shell.unknowns.of(line, "a program may have changed the file"));
        }
    }

    /** {@code read} is what the program was given to read, which passes on whether it is about a server's readiness. */
    private Status unknownResult(int line, String program, List<String> arguments, String read) {
        String all = (program + " " + String.join(" ", arguments)).strip();
        boolean isAboutServer = ASKS_SERVER.matcher(all).matches()
                || shell.unknowns.isFrom(read + (program.matches("kill|sleep") ? "" : all), Source.READINESS);
        boolean isOneChangingWord = program.equals("mktemp")
                || (program.equals("date")
                        && arguments.stream().anyMatch(word -> word.matches("\\+(%[-YymdHMSsNFTj]|[^%\\s])+")));
        String output = shell.unknowns.of(
                line,
                "it is a command's output",
                isAboutServer ? Source.READINESS : isOneChangingWord ? Source.CHANGING : Source.MACHINE);
        // Where a program is cannot be known, but its name can.
        streams.printUnknown(
                line,
                all.matches("(which|command -v) [\\w.-]+")
                        ? output + "/" + arguments.get(arguments.size() - 1)
                        : output);
        if (program.matches("sleep|date|mktemp") || all.startsWith("mkdir -p ")) {
            return Status.SUCCESS;
        }
        boolean setsUp =
                SETS_UP.matcher(all).matches() || CHANGES_MACHINE.matcher(all).matches();
        return Status.unknown(shell.unknowns.of(
                line,
                "it rests on whether a command succeeds",
                isAboutServer ? Source.READINESS : setsUp ? Source.SETUP_STEP : Source.MACHINE));
    }
}
