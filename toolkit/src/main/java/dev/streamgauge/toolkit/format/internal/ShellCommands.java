package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.EngineTraits;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.toolkit.shell.internal.Script;
import dev.streamgauge.toolkit.shell.internal.Unknowns;
import dev.streamgauge.toolkit.vllm.internal.BenchmarkClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Recognizes inference servers and benchmark clients among a script's commands. {@link ShellFormat} gives it to the
 * shell interpreter.
 */
final class ShellCommands implements Script.Recognizer {
    static final String SERVER_OR_CLIENT = Stream.concat(
                    Engines.traits().map(EngineTraits::commandPattern),
                    Stream.of(BenchmarkClient.values()).map(client -> client.commandPattern))
            .map(typed -> typed.replace(" ", "\\s+"))
            .collect(Collectors.joining("|", "(?:", ")(?=[\\s\"']|$)"));

    private static final Pattern WITH_FLAGS = Pattern.compile("(?s)" + SERVER_OR_CLIENT
            + ".{0,2000}?\\s--?[a-z]|^(sudo|ssh|mpirun|mpiexec|trtllm-llmapi-launch|rocprofv3|nsys|srun|env|nohup|timeout|xargs|parallel|singularity|apptainer|tmux|screen|strace|perf|py-spy)\\s(?!.*kill).{0,2000}?"
            + SERVER_OR_CLIENT);
    private static final Pattern CODE =
            Pattern.compile("\\s*+(?:\\$ )?(?:\\w++=|export |unset |(?:\\S*/)?(?:python[\\d.]* (?:-m )?\\S*?)?"
                    + SERVER_OR_CLIENT + ")");

    private static final Pattern AT_START =
            Pattern.compile("\\s*+(?:(?:\\w++=\\S*+|exec|nohup|env) +){0,20}(?:\\S*/)?(?:python[\\d.]* (?:-m )?\\S*?)?"
                    + SERVER_OR_CLIENT);

    /** Returns whether a line outside a Markdown page's code fences is a command and not a sentence. */
    static boolean startsCode(String line) {
        return CODE.matcher(line).lookingAt();
    }

    @Override
    public boolean isServer(List<String> words) {
        return ServerCommands.isServer(plain(words));
    }

    @Override
    public boolean isClient(List<String> words) {
        return clientOf(words).isPresent();
    }

    /**
     * Accepts an unknown program followed by an engine's subcommand, an engine followed by an unknown subcommand, and
     * an unknown module or script that is given a model or a number of prompts.
     */
    @Override
    public boolean mayBeServerOrClient(List<String> words) {
        String start = Text.join(
                " ",
                words.subList(0, Math.min(3, words.size())),
                word -> Unknowns.isKnown(word.replaceFirst("(?s).*/", "")) ? word.replaceFirst("(?s).*/", "") : "?");
        return start.matches("(?s)\\? (serve|bench)( .*)?|(vllm|sglang) (bench )?\\?.*")
                || (start.matches("(?s)(python[\\d.]* (-[mu] )?)?\\?.*")
                        && words.stream()
                                .map(Arguments::flagOf)
                                .anyMatch(flag -> flag.matches("--(model(-path)?|num-prompts?)")));
    }

    @Override
    public boolean startsWithServerOrClient(String line) {
        return AT_START.matcher(line).lookingAt();
    }

    @Override
    public boolean containsServerOrClient(String text) {
        return WITH_FLAGS.matcher(text).find();
    }

    /**
     * Returns the words with the program in its usual form, even if its folder or its Python interpreter is unknown.
     */
    static List<String> plain(List<String> typed) {
        List<String> words = new ArrayList<>(typed);
        String program = words.get(0);
        if (!Unknowns.isKnown(program)) {
            String name = program.replaceFirst("(?s).*/", "");
            if (Unknowns.isKnown(name)) {
                words.set(0, name);
            } else if (words.size() > 1 && words.get(1).matches("(?s)-[mu]|.*\\.py")) {
                words.set(0, "python");
            }
        }
        if (words.size() > 1 && words.get(0).contains("python") && words.get(1).equals("-u")) {
            words.remove(1);
        }
        return words;
    }

    record ClientCall(BenchmarkClient client, List<String> flags) {}

    static Optional<ClientCall> clientOf(List<String> typed) {
        List<String> words = plain(typed);
        int first = 0;
        if (words.get(0).matches("(.*/)?python[\\d.]*")) {
            first = words.indexOf("-m") == 1 ? 2 : 1;
        }
        for (BenchmarkClient client : BenchmarkClient.values()) {
            int end = first + (client == BenchmarkClient.VLLM ? 3 : 1);
            if (end <= words.size()
                    && String.join(" ", words.subList(first, end))
                            .replaceFirst("(?s).*/", "")
                            .matches(client.commandPattern)) {
                return Optional.of(new ClientCall(client, words.subList(end, words.size())));
            }
        }
        return Optional.empty();
    }
}
