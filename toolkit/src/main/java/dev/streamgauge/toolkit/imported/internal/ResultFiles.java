package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the results in a file or a folder. */
public final class ResultFiles {
    /** Where the parts of an unmerged run wait. */
    public static final String SHARDS = "shards";

    /** What merging the shards of a load writes. */
    public static final String MERGED = "result.json";

    private static final int DEEPEST = 8;
    private static final String EXPECTED =
            "expected a result of Streamgauge, vLLM, SGLang, TensorRT-LLM, InferenceX or lm_eval,"
                    + " or text with a \"Serving Benchmark Result\" table";

    private final List<Found> found = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    /**
     * One point and where it was.
     *
     * @param sweep the folder of the sweep that named it; null for a run by itself
     */
    public record Found(Point point, Path file, @Nullable Path sweep) {}

    private ResultFiles() {}

    public static ResultFiles read(List<Path> paths) throws IOException {
        ResultFiles files = new ResultFiles();
        for (Path path : paths.stream().distinct().toList()) {
            int before = files.found.size();
            if (Files.isDirectory(path)) {
                files.readFolder(path, 0);
            } else if (path.endsWith("sweep.json")) {
                files.readFolder(path.resolveSibling(""), 0);
            } else {
                files.readFile(path);
            }
            if (files.found.size() == before) {
                throw new IOException(path
                        + (Files.isDirectory(path) ? " holds no result; " : ", line 1: this is not a result; ")
                        + EXPECTED);
            }
        }
        return files;
    }

    public List<Found> found() {
        return List.copyOf(found);
    }

    /** What was passed over. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    private void readFolder(Path folder, int depth) throws IOException {
        if (Files.exists(folder.resolve("sweep.json"))) {
            Results.load(folder).points().forEach(point -> found.add(new Found(point, folder, folder)));
            return;
        }
        // Beside shards lie their logs and unlisted runs, which are only parts.
        if (Files.isDirectory(folder.resolve(SHARDS))) {
            if (!Files.exists(folder.resolve(MERGED))) {
                throw new IOException(folder + " holds only shards; join them with: streamgauge merge "
                        + ShellWords.quote(folder.toString()));
            }
            readFile(folder.resolve(MERGED));
            return;
        }
        List<Path> children;
        try (Stream<Path> listed = Files.list(folder)) {
            children = listed.filter(child -> !child.getFileName().toString().startsWith("."))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new IOException("Cannot read " + folder + ": " + Text.reason(e), e);
        }
        for (Path child : children) {
            String name = child.getFileName().toString().toLowerCase(Locale.ROOT);
            if (Files.isDirectory(child)) {
                if (depth < DEEPEST) {
                    readFolder(child, depth + 1);
                }
            } else if (name.matches(".*\\.(jsonl?|txt|log|out|md)(\\.(gz|bz2|xz|zst))?")
                    && !name.matches(".*\\.pt\\.trace\\..*|samples_.*")
                    && !readFile(child)
                    && name.contains(".json")) {
                findings.add(Finding.note(Finding.Kind.IMPORTED, child + " is not a result, and was left out."));
            }
        }
    }

    /** Returns whether it held any. */
    private boolean readFile(Path file) throws IOException {
        List<Summary> runs;
        try {
            runs = JsonResults.read(file);
        } catch (IOException notJson) {
            // A log may well start with a bracket.
            runs = PastedTables.read(file);
            if (runs.isEmpty()) {
                throw notJson;
            }
        }
        runs = runs.isEmpty() ? PastedTables.read(file) : runs;
        for (Summary run : runs) {
            String line = runs.size() > 1 ? ":" + run.metadata().get("source.place") : "";
            found.add(new Found(Point.of(file.getFileName() + line, Map.of(), List.of(List.of(run))), file, null));
        }
        return !runs.isEmpty();
    }
}
