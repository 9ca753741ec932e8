package dev.streamgauge.toolkit;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Release;
import dev.streamgauge.server.RealEngines;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** The Python source of one published release of an engine, which .ci/real unpacks. */
record EngineSource(String engine, String version) {
    private static final Map<Object, String> READ = new ConcurrentHashMap<>();
    private static final Pattern ADD_ARGUMENT = Pattern.compile("add_argument\\(\\s*((?:[\"']-[\\w-]+[\"'],?\\s*)+)");
    private static final Pattern ALIASES = Pattern.compile("(?:aliases=\\[|cli_name=)((?:\\s*\"-[\\w-]+\",?)+)");
    private static final Pattern FLAG = Pattern.compile("[\"'](-[\\w-]+)");

    /** The oldest first. */
    static List<EngineSource> of(String engine) {
        return Stream.of(RealEngines.installed("sources/" + engine).toFile().list())
                .sorted((a, b) -> Release.parse(a).orElseThrow().isAtLeast(b) ? 1 : -1)
                .map(version -> new EngineSource(engine, version))
                .toList();
    }

    /** The files whose paths hold a match, one after another. */
    String text(String paths) {
        return READ.computeIfAbsent(List.of(this, paths), key -> {
            Path root = RealEngines.installed("sources/" + engine + "/" + version);
            try (Stream<Path> files = Files.walk(root)) {
                return files.filter(file -> root.relativize(file).toString().matches(".*(" + paths + ").*")
                                && file.toString().endsWith(".py"))
                        .map(file -> Uncheck.get(() -> Files.readString(file)))
                        .collect(Collectors.joining("\n"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** What its server's parser takes: flags that are spelled out, and those that it makes from fields. */
    Set<String> flags() {
        boolean isVllm = engine.equals("vllm");
        String parser = text(isVllm ? "engine/arg_utils|cli_args|cli/serve" : "srt/server_args|srt/arg_groups/fields");
        Stream<String> spelled = Stream.of(ADD_ARGUMENT, ALIASES)
                .flatMap(pattern -> Text.found(pattern, parser).stream())
                .flatMap(names -> Text.found(FLAG, names).stream());
        List<String> fields = isVllm
                ? Text.found(Pattern.compile("(?m)^    (\\w+): "), text("cli_args"))
                : Text.found(Pattern.compile("(?m)^    (\\w+): A\\["), parser);
        Set<String> flags = Stream.concat(spelled, fields.stream().map(name -> "--" + name.replace('_', '-')))
                .collect(Collectors.toCollection(HashSet::new));
        // Python makes the negative of a switch by itself.
        flags.addAll(
                isVllm
                        ? flags.stream()
                                .map(flag -> flag.replaceFirst("^--(?=enable-|async-)", "--no-"))
                                .toList()
                        : List.of());
        return flags;
    }

    /** Its messages as they are logged: with adjacent strings joined, and an X for each value. */
    List<String> messages(String paths) {
        return text(paths)
                .replaceAll("\"\\s*\\n\\s*f?\"", "")
                .replaceAll("%[sdr]|\\{[^{}\\n]*}", "X")
                .lines()
                .filter(line -> line.contains("\""))
                .toList();
    }

    @Override
    public String toString() {
        return engine + " " + version;
    }
}
