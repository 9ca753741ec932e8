package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.LaunchBuilder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the host paths that a launch refers to, so that {@link ContainerLocation} can mount them in the container. It
 * also makes relative paths in the launch's arguments absolute.
 */
final class Mounts {
    private static final Pattern TRACE_FOLDER =
            Pattern.compile("(?i)torch_profiler_dir[\"\\s:=,]+(/[^\",}\\]]*?)\\s*[\",}\\]]");

    /** Matches an absolute path that is a whole argument, follows an equals sign, or is a string in JSON or YAML. */
    private static final Pattern ABSOLUTE_PATH = Pattern.compile("(?:^|[=\"])(/[^\"\\x00]+)");

    private static final Pattern FILE_FLAG = Pattern.compile(
            "-md|--.*(config|options|template|model|model-draft|tokenizer|mmproj|plugin|path|file|dir)");
    private static final Pattern DRAFT_MODEL = Pattern.compile("(?<=\"model\")(\\s*:\\s*\")([^\"/\\x00][^\"\\x00]*)");

    /** Matches system paths. Mounting one of them would hide the image's own files at that path. */
    private static final Pattern SYSTEM_PATH =
            Pattern.compile("/(s?bin|lib\\w*|usr|etc|dev|proc|sys|run|opt/rocm[^/]*)(/.*)?|/(tmp|root|home|opt|var)?");

    private static final Pattern HUB_SNAPSHOT = Pattern.compile("(.*/models--[^/]+)/snapshots/.*");

    private Mounts() {}

    /**
     * Returns the paths to mount, and makes relative paths in the launch's arguments absolute. Paths that the user's
     * {@code runArguments} already mount are left out.
     */
    static List<Path> of(LaunchBuilder launch, List<String> runArguments) {
        Set<Path> named = new LinkedHashSet<>(launch.mounts);
        for (String flag : List.of("--config", "--extra-llm-api-options")) {
            launch.arguments
                    .value(flag)
                    .map(file -> Path.of(file).toAbsolutePath())
                    .ifPresent(named::add);
        }
        makeAbsolute(launch.arguments);
        // Mount the profiler's folder, because the traces would otherwise be deleted with the container.
        String settings = launch.arguments.words() + " " + launch.environment;
        TRACE_FOLDER.matcher(settings).results().forEach(match -> named.add(Path.of(match.group(1))));
        Stream.concat(launch.arguments.words().stream(), launch.files.values().stream())
                .flatMap(text -> Text.found(ABSOLUTE_PATH, text).stream())
                .map(text -> Path.of(text).normalize())
                .filter(path -> Files.exists(path)
                        && !SYSTEM_PATH.matcher(path.toString()).matches())
                .filter(path -> named.stream().noneMatch(path::startsWith))
                .forEachOrdered(named::add);
        List<String> mounted = Text.found(
                Pattern.compile("(?::|(?:target|dst|destination)=)(/[^:,\\n]*)"), String.join("\n", runArguments));
        return named.stream()
                .flatMap(Mounts::withLinkTargets)
                .distinct()
                .filter(path -> launch.mounts.contains(path)
                        ? !mounted.contains(path.toString())
                        : mounted.stream().noneMatch(path::startsWith))
                .toList();
    }

    private static void makeAbsolute(Arguments arguments) {
        List<String> words = arguments.words();
        for (int i = 0; i < words.size(); i++) {
            String flag = Arguments.flagOf(words.get(i));
            Optional<String> value = FILE_FLAG.matcher(flag).matches() ? arguments.valueAt(i) : Optional.empty();
            if (value.isPresent()) {
                int at = i + arguments.lengthAt(i) - 1;
                String before = words.get(at)
                        .substring(0, words.get(at).length() - value.get().length());
                boolean mustExist = flag.matches("--config|--extra-llm-api-options");
                String inJson = DRAFT_MODEL
                        .matcher(value.get())
                        .replaceAll(match -> Matcher.quoteReplacement(match.group(1) + absolute(match.group(2))));
                words.set(at, before + (mustExist ? Path.of(inJson).toAbsolutePath() : absolute(inJson)));
            }
        }
    }

    private static String absolute(String text) {
        return !text.isEmpty() && new File(text).exists()
                ? Path.of(text).toAbsolutePath().normalize().toString()
                : text;
    }

    private static Stream<Path> withLinkTargets(Path path) {
        Matcher snapshot = HUB_SNAPSHOT.matcher(path.toString());
        if (snapshot.matches()) {
            // A snapshot is only links to its model's blobs, and those may be links to blobs that all models share.
            Path model = Path.of(snapshot.group(1));
            return Stream.concat(
                    Stream.of(model), Stream.of(model.resolveSibling("blobs")).filter(Files::isDirectory));
        }
        Stream<Path> targets = Stream.of(
                        Objects.requireNonNullElse(path.toFile().listFiles(), new File[0]))
                .sorted()
                .flatMap(file -> targetOf(file.toPath()).stream())
                .filter(target -> !target.startsWith(path)
                        && !SYSTEM_PATH.matcher(target.toString()).matches());
        return Stream.concat(Stream.of(path), targets);
    }

    private static Optional<Path> targetOf(Path file) {
        try {
            return Optional.of(file.resolveSibling(Files.readSymbolicLink(file)).normalize())
                    .filter(Files::exists);
        } catch (IOException notALink) {
            return Optional.empty();
        }
    }
}
