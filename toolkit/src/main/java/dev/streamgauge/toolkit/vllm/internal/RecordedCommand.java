package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.toolkit.internal.OwnCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Rebuilds the command line that is running from its parsed flags, so that a result can record it. */
public final class RecordedCommand {
    private RecordedCommand() {}

    /** Returns the command line without the flags in {@code leftOut}, and with secrets redacted. */
    public static String of(CommandSpec command, Set<String> leftOut) {
        ParseResult parsed = command.commandLine().getParseResult();
        List<String> words = new ArrayList<>(List.of(command.qualifiedName().split(" ", -1)));
        parsed.matchedPositionalsSet().forEach(operand -> words.addAll(operand.originalStringValues()));
        for (OptionSpec option : parsed.matchedOptionsSet()) {
            String flag = option.names()[0];
            if (leftOut.contains(flag)) {
                continue;
            }
            if (option.arity().max() == 0) {
                words.add(flag);
            } else {
                for (String value : option.originalStringValues()) {
                    words.addAll(value.startsWith("-") ? List.of(flag + "=" + value) : List.of(flag, value));
                }
            }
        }
        return ShellWords.line(OwnCommands.redacted(words));
    }
}
