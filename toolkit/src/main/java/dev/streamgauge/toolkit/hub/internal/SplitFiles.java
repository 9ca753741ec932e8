package dev.streamgauge.toolkit.hub.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.HubCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the data files of a Hugging Face dataset, in a folder or in the local Hub cache, and picks those of one subset
 * and split. It goes by their names and folders, as the Hub does for a dataset that has no other rule.
 */
final class SplitFiles {
    private static final Pattern DATA_FILE = Pattern.compile("(?i).*\\.(parquet|jsonl?(\\.(gz|bz2|xz|zst))?)");
    private static final Pattern NOT_DATA =
            Pattern.compile("(?i)(.*/)?(\\..*|dataset_\\w+\\.json|state\\.json|config\\.json)");
    private static final Pattern SHARD = Pattern.compile("(\\w+)-\\d+-of-\\d+.*");
    private static final Pattern STANDARD_SPLIT =
            Pattern.compile("(?i)(?<![a-z])(train|test|validation|valid|val|dev)(?![a-z])");
    private static final int MAX_DEPTH = 4;

    private SplitFiles() {}

    static boolean isParquet(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".parquet");
    }

    static List<Path> of(Path given, @Nullable String subset, @Nullable String split) throws IOException {
        if (Files.isRegularFile(given)) {
            return List.of(given);
        }
        Path root = Files.isDirectory(given) ? given : inCache(given.toString());
        List<Path> files;
        try (Stream<Path> all = Files.walk(root, MAX_DEPTH)) {
            files = all.filter(Files::isRegularFile)
                    .map(root::relativize)
                    .filter(file -> DATA_FILE.matcher(file.toString()).matches()
                            && !NOT_DATA.matcher(file.toString()).matches())
                    .sorted()
                    .toList();
        }
        if (files.isEmpty()) {
            throw new IOException("it holds no .parquet, .jsonl or .json file");
        }
        files = choose(files, SplitFiles::subsetOf, subset, "default", "subset");
        return choose(files, SplitFiles::splitOf, split, "train", "split").stream()
                .map(root::resolve)
                .toList();
    }

    private static Path inCache(String name) throws IOException {
        HubCache cache = new HubCache(System.getenv());
        if (!HubCache.isModelName(name)) {
            throw new NoSuchFileException(name);
        }
        return cache.findDataset(name)
                .orElseThrow(() -> new IOException("it is no file or folder, and is not in " + cache
                        + ". Fetch it with: hf download --repo-type dataset " + name));
    }

    private static List<Path> choose(
            List<Path> files, Function<Path, String> nameOf, @Nullable String wanted, String defaultName, String kind)
            throws IOException {
        Map<String, List<Path>> byName = files.stream().collect(Copies.groupedBy(nameOf));
        List<Path> chosen = wanted == null && byName.size() == 1
                ? files
                : byName.get(Objects.requireNonNullElse(wanted, defaultName));
        if (chosen == null) {
            throw new IOException(
                    (wanted == null ? "it has several " + kind + "s" : "it has no " + kind + " \"" + wanted + "\"")
                            + ". Name one (--hf-" + kind + ", or HubDataset." + kind + ") of "
                            + Text.oneLine(String.join(", ", byName.keySet()), 300));
        }
        return chosen;
    }

    private static String subsetOf(Path file) {
        return IntStream.range(0, file.getNameCount() - 1)
                .mapToObj(i -> file.getName(i).toString())
                .filter(folder -> !folder.equals("data")
                        && !STANDARD_SPLIT.matcher(folder).matches())
                .findFirst()
                .orElse("default");
    }

    private static String splitOf(Path file) {
        Matcher shard = SHARD.matcher(String.valueOf(file.getFileName()));
        return shard.matches()
                ? shard.group(1)
                : STANDARD_SPLIT
                        .matcher(file.toString())
                        .results()
                        .map(MatchResult::group)
                        .reduce((first, last) -> last)
                        .orElse("train");
    }
}
