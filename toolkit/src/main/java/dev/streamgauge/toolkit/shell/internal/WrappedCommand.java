package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Recognizes a wrapper such as {@code env}, {@code nohup} or {@code numactl}, and parses its options to find the
 * command that it starts. It holds that command and what the wrapper changes about it.
 *
 * @param set the variables that it sets on the way
 * @param unset the variables that it takes away, before it sets any
 * @param resetsEnvironment whether it may take away any variable, as sudo does
 * @param affectsRun whether it changes how the command runs in a way that a plan leaves out
 */
record WrappedCommand(
        List<String> words,
        Map<String, String> set,
        List<String> unset,
        boolean resetsEnvironment,
        boolean affectsRun) {
    /**
     * These wrappers do not change how a command runs. Each has a pattern for its supported options, and a call with
     * any other option is not unwrapped.
     */
    private static final Map<String, Pattern> HARMLESS = Map.of(
            "nohup", options(""),
            "command", options(""),
            "unbuffer", options(""),
            "time", options("(-[vp] |-[of] \\S+ )*"),
            "setsid", options("(-[fw] )*"),
            "stdbuf", options("(-[ioe] ?\\w+ )*"),
            "timeout",
                    options("(-[sk] ?\\S+ |--(signal|kill-after)=\\S+ |--foreground |--preserve-status )*[^-\\s]\\S* "),
            "env", options("(-u ?\\w+ |--unset[= ]\\w+ )*"),
            "sudo", options("(-[EHn] |-u \\S+ )*"),
            // Scripts start TensorRT-LLM under one MPI rank only to keep it from joining a Slurm job. Our launcher
            // takes care of that itself.
            "mpirun",
                    options("(--oversubscribe |--allow-run-as-root )*-np? 1 (--oversubscribe |--allow-run-as-root )*"));

    private static final Pattern AFFECTS_RUN = Pattern.compile("numactl|taskset|srun|nice|uvx?|poetry|conda|pixi");
    private static final Pattern NOT_FOLLOWED = Pattern.compile(
            "(.*/)?(p?kill.*|install|add|ssh|nsys|rocprof.*|singularity|apptainer|trtllm-llmapi-launch|xargs)");
    private static final int MAX_WRAPPER_WORDS = 100;

    private static Pattern options(String pattern) {
        return Pattern.compile(pattern + "(-- )?(?!-)");
    }

    /**
     * Unwraps a command. The result is empty if the program is not a wrapper or has an unknown option.
     * {@code isCommand} finds where the options end for a wrapper that affects the run, such as numactl.
     */
    static Optional<WrappedCommand> of(List<String> words, Predicate<List<String>> isCommand) {
        String program = words.get(0).replaceFirst("(?s).*/", "");
        List<String> rest = words.subList(1, words.size());
        if (AFFECTS_RUN.matcher(program).matches()) {
            return IntStream.range(0, Math.min(rest.size(), MAX_WRAPPER_WORDS))
                    .takeWhile(i -> !NOT_FOLLOWED.matcher(rest.get(i)).matches())
                    .mapToObj(i -> rest.subList(i, rest.size()))
                    .filter(command -> isCommand.test(command)
                            || HARMLESS.containsKey(command.get(0).replaceFirst("(?s).*/", "")))
                    .findFirst()
                    .map(command -> new WrappedCommand(command, Map.of(), List.of(), false, true));
        }
        Pattern known = HARMLESS.get(program);
        Matcher options = known == null
                ? null
                : known.matcher(rest.stream()
                        .limit(MAX_WRAPPER_WORDS)
                        .map(word -> word.replaceAll("\\s", "_") + " ")
                        .collect(Collectors.joining()));
        if (options == null || !options.lookingAt()) {
            return Optional.empty();
        }
        int start = options.group().split(" ", -1).length - 1;
        Map<String, String> set = new LinkedHashMap<>();
        for (;
                program.matches("env|sudo")
                        && start < rest.size()
                        && rest.get(start).contains("=");
                start++) {
            set.put(rest.get(start).split("=", 2)[0], rest.get(start).split("=", 2)[1]);
        }
        List<String> unset = program.equals("env")
                ? Text.found(
                        Pattern.compile("(?:-u ?|--unset[= ])(\\w+) "),
                        options.group().replace("--unset", "-u").replace("-u=", "-u "))
                : List.of();
        List<String> command = rest.subList(start, rest.size());
        if (command.isEmpty()) {
            return Optional.empty();
        }
        boolean resetsEnvironment = program.equals("sudo") && !options.group().contains("-E ");
        return Optional.of(new WrappedCommand(command, set, unset, resetsEnvironment, false));
    }
}
