package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.server.internal.Arguments;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns an engine's command, as it is typed in a shell, into its launcher. */
final class ServerCommands {
    private static final Pattern START = Pattern.compile(
            "(?:\\S*/)?(?:(?<vllm>vllm serve|python[\\d.]* -m vllm\\.entrypoints\\.openai\\.api_server)"
                    + "|(?<sglang>sglang serve|python[\\d.]* -m sglang\\.launch_server)|(?<trt>trtllm-serve(?: serve)?)|llama-server)(?= |$)");

    private ServerCommands() {}

    /** A sentence that starts with an engine's name has no flags, and more words than a model. */
    static boolean isOne(List<String> words) {
        return startOf(words).lookingAt()
                && (words.size() <= 3 || words.stream().anyMatch(word -> word.startsWith("-")));
    }

    private static Matcher startOf(List<String> words) {
        return START.matcher(
                words.stream().limit(3).map(word -> word.replace(' ', '_')).collect(Collectors.joining(" ")));
    }

    static DraftServer parse(List<String> words, Map<String, String> variables, Draft draft) {
        Matcher start = startOf(words);
        start.lookingAt();
        Arguments arguments = new Arguments(words.subList(start.group().split(" ", -1).length, words.size()));
        EngineLauncher<?> launcher;
        String program;
        if (start.group("vllm") != null) {
            launcher = Vllm.serve(draft.model(takeModel(arguments, "--model")));
            program = "vllm";
        } else if (start.group("sglang") != null) {
            launcher = Sglang.serve(draft.model(takeModel(arguments, "--model-path", "--model")));
            program = "python3";
        } else if (start.group("trt") != null) {
            launcher = TensorRtLlm.serve(draft.model(takeModel(arguments)));
            program = "trtllm-serve";
        } else {
            launcher = arguments.has("-hf", "--hf-repo")
                    ? LlamaCpp.serveFromHub(draft.model(takeModel(arguments, "-hf", "--hf-repo")))
                    : LlamaCpp.serve(Path.of(draft.model(takeModel(arguments, "-m", "--model"))));
            program = "llama-server";
        }
        launcher = withVariables(launcher.args(arguments.words().toArray(String[]::new)), variables);
        // The form that we start an engine by is installed beside every other.
        DraftServer server = new DraftServer(
                words.get(0).contains("/")
                        ? launcher.in(Place.program(Path.of(words.get(0)).resolveSibling(program)))
                        : launcher);
        server.platform = launcher instanceof TensorRtLlm ? "cuda" : "";
        return server;
    }

    static EngineLauncher<?> withVariables(EngineLauncher<?> base, Map<String, String> variables) {
        EngineLauncher<?> launcher = base;
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            launcher = launcher.env(variable.getKey(), variable.getValue());
        }
        return launcher;
    }

    private static String takeModel(Arguments arguments, String... flags) {
        if (!arguments.words().isEmpty() && !arguments.words().get(0).startsWith("-")) {
            return arguments.words().remove(0);
        }
        String model = arguments
                .value(flags)
                .orElseThrow(() -> new IllegalArgumentException("the server has no model; "
                        + (flags.length == 0 ? "name it before the flags" : "name it with " + flags[0])));
        Arrays.stream(flags).forEach(arguments::remove);
        return model;
    }
}
