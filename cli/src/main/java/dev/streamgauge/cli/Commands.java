package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.cli.internal.HelpPages;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Version;
import dev.streamgauge.load.EndpointException;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.toolkit.internal.CommandLines;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.vllm.internal.Abbreviations;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** Builds the tree of commands, runs the chosen command, and turns an error into one message and an exit status. */
@Command(
        name = "streamgauge",
        description = "Measures LLM inference servers.",
        synopsisSubcommandLabel = "COMMAND",
        scope = ScopeType.INHERIT,
        abbreviateSynopsis = true,
        sortOptions = false,
        usageHelpAutoWidth = false,
        usageHelpWidth = 110)
final class Commands {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Show the stack trace of an error.")
    boolean debug;

    @Command(name = "bench", description = "Benchmarks, called as `vllm bench` is.")
    static final class Bench {}

    /**
     * Builds the tree of commands. If the arguments name a command, the other commands are left out, because picocli is
     * slow to inspect their flags.
     */
    private CommandLine tree(List<String> words, List<String> submitted) {
        CommandLine root = new CommandLine(this);
        List<Object> benchmarks = List.of(new BenchServeCommand(), new ThroughputCommand());
        List<Object> commands = List.of(
                new Bench(),
                new RunCommand(),
                new DoctorCommand(),
                new DescribeCommand(),
                new ReportCommand(),
                new CompareCommand(),
                new CapacityCommand(),
                new KernelsCommand(),
                new SimulateCommand(),
                new CalibrateCommand(),
                new SubmitCommand(submitted, Commands::parse),
                new MergeCommand(),
                new SchemaCommand(),
                new CompletionCommand(Commands::wholeTree));
        for (Object command : matching(commands, words, 0)) {
            CommandLine line = commandLineOf(command);
            if (command instanceof Bench) {
                matching(benchmarks, words, 1).forEach(benchmark -> line.addSubcommand(commandLineOf(benchmark)));
            }
            root.addSubcommand(line);
        }
        return CommandLines.lenient(root);
    }

    /** Returns the tree with every command in it. */
    static CommandLine wholeTree() {
        return new Commands().tree(List.of(), List.of());
    }

    private static CommandLine commandLineOf(Object command) {
        CommandLine line = new CommandLine(command);
        if (command instanceof Subcommand subcommand) {
            SettingFlags.addTo(line.getCommandSpec(), subcommand.settings());
        }
        return line;
    }

    /** Returns the command that the argument at this position names, or all commands if it names none. */
    private static List<Object> matching(List<Object> commands, List<String> words, int position) {
        List<Object> matching = commands.stream()
                .filter(command -> position < words.size()
                        && requireNonNull(command.getClass().getAnnotation(Command.class))
                                .name()
                                .equals(words.get(position))
                        && (position == 0 || words.get(0).equals("bench")))
                .toList();
        return matching.isEmpty() ? commands : matching;
    }

    /** Returns the command that these arguments would run, with its flags parsed. */
    static Object parse(List<String> words) {
        CommandLine tree = new Commands().tree(words, List.of());
        return commandOf(tree.parseArgs(normalizeFlags(words, tree)));
    }

    private static String[] normalizeFlags(List<String> words, CommandLine tree) {
        if (!words.stream().limit(2).toList().equals(List.of("bench", "serve"))) {
            return CommandLines.withDashes(words);
        }
        CommandLine serve = requireNonNull(requireNonNull(tree.getSubcommands().get("bench"))
                .getSubcommands()
                .get("serve"));
        return Abbreviations.ofVllm(words, serve.getCommandSpec().optionsMap().keySet())
                .toArray(String[]::new);
    }

    private static Object commandOf(ParseResult parsed) {
        return parsed.hasSubcommand()
                ? commandOf(parsed.subcommand())
                : parsed.commandSpec().userObject();
    }

    private int execute(ParseResult parsed, Terminal terminal) {
        if (help || version || !(commandOf(parsed) instanceof Subcommand command)) {
            // Picocli's own strategy prints the help, or says that a command is missing.
            return new CommandLine.RunLast().execute(parsed);
        }
        try {
            return command.run(terminal).code;
        } catch (IOException | RuntimeException e) {
            return handleError(terminal, e);
        }
    }

    static int run(Terminal terminal, String... args) {
        Commands root = new Commands();
        List<String> words = args.length > 0 && args[0].equals("help")
                ? Copies.plus(List.of(args).subList(1, args.length), "--help")
                : List.of(args.length == 0 ? new String[] {"--help"} : args);
        int end = words.contains("--") && words.subList(0, words.indexOf("--")).contains("submit")
                ? words.indexOf("--")
                : words.size();
        CommandLine commands = root.tree(words, words.subList(Math.min(end + 1, words.size()), words.size()))
                .setOut(new PrintWriter(new OutputStreamWriter(terminal.out(), UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(terminal.err(), UTF_8), true))
                .setUsageHelpLongOptionsMaxWidth(36)
                .setParameterExceptionHandler((error, given) -> root.handleError(terminal, error))
                .setExecutionStrategy(parsed -> root.execute(parsed, terminal));
        HelpPages.applyTo(commands);
        commands.getCommandSpec().version("streamgauge " + Version.current());
        try {
            return commands.execute(normalizeFlags(words.subList(0, end), commands));
        } catch (IllegalArgumentException e) {
            return root.handleError(terminal, e);
        } catch (OutOfMemoryError e) {
            String fix = "give the JVM more, as in JAVA_OPTS=-Xmx8g"
                    + (words.contains("--save-detailed") ? ", or leave out --save-detailed" : "");
            return printError(terminal, "out of memory; " + fix, ExitStatus.FAILED);
        }
    }

    private int handleError(Terminal terminal, Exception error) {
        if (debug) {
            error.printStackTrace(terminal.err());
        }
        ExitStatus status = ExitStatus.of(error);
        if (error instanceof CommandLine.ParameterException flag) {
            return printError(
                    terminal,
                    CommandLines.explain(
                            flag, flag.getCommandLine().getCommandSpec().qualifiedName()),
                    status);
        }
        boolean isExpected = status == ExitStatus.USAGE_ERROR
                || error instanceof EndpointException
                || error instanceof LaunchException
                || error instanceof IllegalStateException
                || error instanceof UncheckedIOException;
        return printError(terminal, isExpected ? Text.reason(error) : error + " (--debug shows where)", status);
    }

    private static int printError(Terminal terminal, String message, ExitStatus status) {
        terminal.tell("error: " + message);
        return status.code;
    }
}
