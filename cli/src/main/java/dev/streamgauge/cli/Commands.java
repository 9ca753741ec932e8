package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Version;
import dev.streamgauge.load.EndpointException;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.toolkit.internal.Terminal;
import dev.streamgauge.toolkit.vllm.internal.BenchServeCommand;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The tree of commands, and how errors become one message and an exit status. */
@Command(
        name = "streamgauge",
        description = "Measures LLM inference servers.",
        synopsisSubcommandLabel = "COMMAND",
        scope = ScopeType.INHERIT,
        abbreviateSynopsis = true,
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

    static int run(Terminal terminal, String... args) {
        Commands root = new Commands();
        CommandLine commands = new CommandLine(root)
                .addSubcommand(new CommandLine(new Bench()).addSubcommand(new BenchServeCommand(terminal)))
                .addSubcommand(new ReportCommand(terminal))
                .addSubcommand(new CompareCommand(terminal))
                .addSubcommand(new SimulateCommand(terminal))
                .addSubcommand(new CalibrateCommand(terminal))
                .setOut(new PrintWriter(new OutputStreamWriter(terminal.out(), UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(terminal.err(), UTF_8), true))
                // As in Python's argparse, the last value wins and "@" is an ordinary character.
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setUsageHelpLongOptionsMaxWidth(36)
                .setParameterExceptionHandler((error, given) -> report(terminal, explain(error), Terminal.BAD_CALL))
                .setExecutionExceptionHandler((error, command, parsed) -> root.failed(terminal, error));
        commands.getCommandSpec().version("streamgauge " + Version.current());
        try {
            return commands.execute(
                    Arrays.stream(args).map(Commands::withDashes).toArray(String[]::new));
        } catch (OutOfMemoryError e) {
            return report(
                    terminal,
                    "out of memory; give the JVM more, as in JAVA_OPTS=-Xmx8g, or leave out --save-detailed",
                    Terminal.FAILED);
        }
    }

    /** vLLM takes {@code --num_prompts} for {@code --num-prompts}. */
    private static String withDashes(String argument) {
        int end = argument.contains("=") ? argument.indexOf('=') : argument.length();
        return argument.startsWith("--")
                ? argument.substring(0, end).replace('_', '-') + argument.substring(end)
                : argument;
    }

    /** An unknown flag's value is never shown, since it may be a key. */
    private static String explain(ParameterException error) {
        String command = error.getCommandLine().getCommandSpec().qualifiedName();
        String help = ". See " + command + " --help";
        if (!(error instanceof UnmatchedArgumentException unknown)
                || unknown.getUnmatched().isEmpty()) {
            return Text.reason(error) + help;
        }
        List<String> flags = unknown.getUnmatched().stream()
                .filter(word -> word.startsWith("--"))
                .map(word -> word.replaceFirst("(?s)=.*", ""))
                .toList();
        if (flags.isEmpty()) {
            return error.getCommandLine().getSubcommands().isEmpty()
                    ? command + " did not expect \""
                            + Text.oneLine(unknown.getUnmatched().get(0), 12)
                            + "\"; is a flag or a pair of quotes missing?" + help.substring(1)
                    : command + " has no command "
                            + Text.oneLine(unknown.getUnmatched().get(0), 40) + "; it has "
                            + String.join(
                                    ", ",
                                    error.getCommandLine().getSubcommands().keySet());
        }
        if (!error.getCommandLine().getSubcommands().isEmpty()) {
            return command + " needs a command before " + flags.get(0) + "; it has "
                    + String.join(", ", error.getCommandLine().getSubcommands().keySet());
        }
        String hint = flags.contains("--api-key")
                ? " (set OPENAI_API_KEY instead)"
                : nearest(flags.get(0), error.getCommandLine().getCommandSpec());
        return command + " does not support " + String.join(", ", flags) + hint + help;
    }

    private static String nearest(String flag, CommandSpec command) {
        return command.optionsMap().keySet().stream()
                .filter(known -> flag.length() > 5 && known.contains(flag.substring(2, flag.length() - 2)))
                .findFirst()
                .map(known -> " (did you mean " + known + "?)")
                .orElse("");
    }

    private int failed(Terminal terminal, Exception error) {
        if (debug) {
            error.printStackTrace(terminal.err());
        }
        if (error instanceof EndpointException refused) {
            return report(terminal, Text.reason(error), refused.isUnavailable() ? Terminal.FAILED : Terminal.BAD_CALL);
        }
        if (error instanceof IllegalArgumentException
                || error instanceof WorkloadException
                || error instanceof IOException) {
            return report(terminal, Text.reason(error), Terminal.BAD_CALL);
        }
        return report(
                terminal,
                error instanceof LaunchException ? Text.reason(error) : error + " (--debug shows where)",
                Terminal.FAILED);
    }

    private static int report(Terminal terminal, String message, int status) {
        terminal.err().println("error: " + message);
        return status;
    }
}
