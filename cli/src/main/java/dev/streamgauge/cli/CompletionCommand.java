package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Prints the script with which a shell completes commands and flags. */
@Command(name = "completion", description = "Prints completion for bash and zsh: source <(streamgauge completion)")
record CompletionCommand(Supplier<CommandLine> everyCommand) implements Subcommand {
    @Override
    public ExitStatus run(Terminal terminal) {
        terminal.print(AutoComplete.bash("streamgauge", everyCommand.get()));
        return ExitStatus.SUCCEEDED;
    }
}
