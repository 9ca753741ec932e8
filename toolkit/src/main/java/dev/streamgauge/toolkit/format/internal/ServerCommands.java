package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.toolkit.shell.internal.Unknowns;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Recognizes the command that starts an engine, as it is typed in a shell, and parses it into a {@link LaunchSpec}. */
final class ServerCommands {
    private ServerCommands() {}

    /**
     * Returns whether the words start a server. A sentence that begins with an engine's name does not count: it has no
     * flags, and more words than a model's name.
     */
    static boolean isServer(List<String> words) {
        return engineOf(words).isPresent()
                && (words.size() <= 3
                        || words.stream().anyMatch(word -> word.startsWith("-") || !Unknowns.isKnown(word)));
    }

    static int defaultPort(List<String> words) {
        return engineOf(words).orElseThrow().traits().defaultPort();
    }

    private static Optional<EngineDriver> engineOf(List<String> words) {
        return Engines.ALL.stream()
                .filter(engine -> programLength(engine, words) > 0)
                .findFirst();
    }

    /** Returns how many of the first words name the engine, or 0 if they do not. */
    private static int programLength(EngineDriver engine, List<String> words) {
        String first =
                words.stream().limit(3).map(word -> word.replace(' ', '_')).collect(Collectors.joining(" "));
        Matcher program = Pattern.compile(
                        "(?:\\S*/)?(?:python[\\d.]* -m )?(?:" + engine.traits().commandPattern() + ")(?= |$)")
                .matcher(first);
        return program.lookingAt() ? program.group().split(" ", -1).length : 0;
    }

    static LaunchSpec parse(List<String> words, Map<String, String> variables, RecipeDraft draft) {
        EngineDriver engine = engineOf(words).orElseThrow();
        Arguments arguments = new Arguments(words.subList(programLength(engine, words), words.size()));
        String[] flags = engine.traits().modelFlags().toArray(String[]::new);
        String flag = Arrays.stream(flags)
                .filter(arguments::has)
                .reduce((earlier, later) -> later)
                .orElse("");
        String model = Checks.notBlank("model", draft.model(takeModel(arguments, flags)));
        variables.keySet().forEach(Checks::variableName);
        // An engine's programs are installed in one folder, so the one that we start is beside the one that was typed.
        Path program =
                Path.of(words.get(0)).resolveSibling(engine.traits().program().get(0));
        return LaunchSpec.of(engine.forModel(flag, model), model)
                .withArguments(arguments.words())
                .withEnvironment(variables)
                .withLocation(
                        words.get(0).contains("/")
                                ? new InstallLocation.Installed(program)
                                : InstallLocation.Installed.ON_PATH);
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
