package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses and holds a {@code docker run} or {@code docker exec} command of a script, or its podman equivalent. It works
 * out the command that runs in the container and the variables that this command gets.
 *
 * @param target the image, or for {@code exec} the container's name
 * @param options in order, each with its value or an empty one
 */
public record DockerRun(
        String runtime, boolean isExec, String target, List<Map.Entry<String, String>> options, List<String> command) {
    private static final Pattern SWITCH = Pattern.compile(
            "-[ditPq]+|--(rm|detach|interactive|tty|privileged|init|read-only|publish-all|quiet|replace|no-healthcheck|oom-kill-disable|sig-proxy)");

    static Optional<DockerRun> of(List<String> words) {
        if (words.size() < 3
                || !words.get(0).matches("(.*/)?(docker|podman)")
                || !words.get(1).matches("run|exec")) {
            return Optional.empty();
        }
        List<Map.Entry<String, String>> options = new ArrayList<>();
        int at = 2;
        for (; at < words.size() - 1 && words.get(at).startsWith("-"); at++) {
            // A short option may have its value attached, as in -eNAME=1.
            String[] parts = words.get(at).matches("(?s)-[evpwu][^=].*")
                    ? new String[] {words.get(at).substring(0, 2), words.get(at).substring(2)}
                    : words.get(at).split("=", 2);
            String value = "";
            if (parts.length > 1) {
                value = parts[1];
            } else if (!SWITCH.matcher(parts[0]).matches()) {
                value = words.get(++at);
            }
            options.add(Map.entry(parts[0], value));
        }
        return at == words.size()
                ? Optional.empty()
                : Optional.of(new DockerRun(
                        words.get(0).replaceFirst(".*/", ""),
                        words.get(1).equals("exec"),
                        words.get(at),
                        options,
                        words.subList(at + 1, words.size())));
    }

    public List<String> values(String flags) {
        return options.stream()
                .filter(option -> option.getKey().matches(flags))
                .map(Map.Entry::getValue)
                .toList();
    }

    /**
     * Returns the command with the image's entry point in front of it. The entry point of vLLM's images starts the
     * server.
     */
    List<String> wholeCommand() {
        List<String> entryPoint = values("--entrypoint");
        List<String> defaultEntryPoint =
                !isExec && target.matches(".*vllm-openai.*") ? List.of("vllm", "serve") : List.of();
        return Copies.joined(
                entryPoint.isEmpty()
                        ? defaultEntryPoint
                        : entryPoint.stream()
                                .filter(program -> !program.isEmpty())
                                .toList(),
                command);
    }

    /**
     * Returns the container's variables, which are only those that {@code -e} names. A name with no value is passed
     * through from outside.
     */
    Map<String, String> environment(Function<String, @Nullable String> outside) {
        Map<String, String> inside = new LinkedHashMap<>();
        for (String pair : values("-e|--env")) {
            String[] parts = pair.split("=", 2);
            String value = parts.length > 1 ? parts[1] : outside.apply(pair);
            if (value != null) {
                inside.put(parts[0], value);
            }
        }
        return inside;
    }
}
