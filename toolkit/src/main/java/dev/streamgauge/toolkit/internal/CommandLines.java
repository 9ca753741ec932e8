package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Configures picocli to read flags as Python's argparse does, and turns its parse errors into messages that say what to
 * do.
 */
public final class CommandLines {
    private CommandLines() {}

    /** Configures a parser so that a flag's last value wins and "@" is an ordinary character. */
    public static CommandLine lenient(CommandLine commands) {
        return commands.setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false);
    }

    /**
     * Replaces underscores in flags by dashes, since vLLM takes {@code --num_prompts} for {@code --num-prompts}.
     * Arguments that are meant for another program stay as they are.
     */
    public static String[] withDashes(List<String> arguments) {
        String[] words = arguments.toArray(String[]::new);
        for (int i = 0; i < words.length; i++) {
            if (words[i].startsWith("--") && (i == 0 || !arguments.get(i - 1).equals("--server-arg"))) {
                String flag = words[i].split("[=.]", 2)[0];
                words[i] = flag.replace('_', '-') + words[i].substring(flag.length());
            }
        }
        return words;
    }

    /** Returns the message for a parse error. An unknown flag's value is never shown, since it may be an API key. */
    public static String explain(ParameterException error, String command) {
        String help = ". See " + command + " --help";
        if (!(error instanceof UnmatchedArgumentException unknown)
                || unknown.getUnmatched().isEmpty()) {
            return Text.reason(error) + help;
        }
        List<String> flags = unknown.getUnmatched().stream()
                .filter(word -> word.startsWith("--"))
                .map(word -> word.replaceFirst("(?s)=.*", ""))
                .toList();
        CommandSpec spec = error.getCommandLine().getCommandSpec();
        String first = unknown.getUnmatched().get(0);
        if (!spec.subcommands().isEmpty()) {
            String problem = flags.isEmpty()
                    ? " has no command " + Text.oneLine(first, 40)
                    : " needs a command before " + flags.get(0);
            return command + problem + "; it has "
                    + String.join(", ", spec.subcommands().keySet());
        }
        if (flags.isEmpty()) {
            return command + " did not expect \""
                    + safeToShow(
                            first,
                            error.getCommandLine().getParseResult() == null
                                    ? List.of()
                                    : error.getCommandLine().getParseResult().originalArgs())
                    + "\"; is a flag or a pair of quotes missing?" + help.substring(1);
        }
        String hint = flags.contains("--api-key")
                ? " (set OPENAI_API_KEY instead)"
                : UnsupportedVllmFlags.alternativeTo(flags.get(0))
                        .map(" (%s)"::formatted)
                        .orElseGet(() -> nearest(flags.get(0), spec.optionsMap().keySet()));
        return command + " does not support " + String.join(", ", flags) + hint + help;
    }

    /**
     * Returns as much of a word as is safe to show: only the start of a long word, and nothing of one that follows a
     * secret's name or a header flag.
     */
    private static String safeToShow(String word, List<String> command) {
        int at = command.indexOf(word);
        if (at > 0
                && (Secrets.isSecretName(command.get(at - 1))
                        || command.get(at - 1).endsWith("header"))) {
            return Secrets.REDACTED;
        }
        return word.length() <= 12 ? Text.oneLine(word, 12) : Text.oneLine(word, 4);
    }

    private static String nearest(String flag, Set<String> known) {
        return Spelling.nearest(flag, known)
                .or(() -> known.stream()
                        .filter(each -> flag.length() > 5 && each.contains(flag.substring(2, flag.length() - 2)))
                        .findFirst())
                .map(each -> " (did you mean " + each + "?)")
                .orElse("");
    }
}
