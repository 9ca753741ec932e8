package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Text;
import dev.streamgauge.toolkit.internal.Spelling;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** A recipe's text, whose format is told from its content. */
public final class RecipeFile {
    private static final int LONGEST = 4 << 20;
    private static final String EXPECTED =
            "expected TensorRT-LLM's perf YAML, an InferenceX master file, a rocprofv3 job file,"
                    + " Streamgauge's YAML with servers and workloads, or shell commands with a `vllm bench serve`";

    final Path path;
    final String text;

    RecipeFile(Path path, String text) {
        this.path = path;
        this.text = text.replace("\r\n", "\n").replace('\r', '\n');
    }

    public static RecipeFile load(Path path) throws IOException {
        try (Reader reader = InputFiles.reader(path)) {
            StringBuilder text = new StringBuilder();
            char[] block = new char[8192];
            for (int read = reader.read(block); read >= 0; read = reader.read(block)) {
                if (text.append(block, 0, read).length() > LONGEST) {
                    throw new IOException(
                            "it is over " + Text.count(LONGEST) + " characters, which is the limit; split it");
                }
            }
            return new RecipeFile(path, text.toString());
        } catch (IOException e) {
            throw new IOException("Cannot read the recipe " + path + ": " + Text.reason(e), e);
        }
    }

    /** The file's name without its ending. */
    String stem() {
        return String.valueOf(path.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "");
    }

    public Draft draft(RecipeOptions options) {
        Draft draft = new Draft(options);
        if (ShellNote.isOne(text)) {
            new ShellNote(this, draft).read();
            return draft;
        }
        if (text.contains("\"request_throughput\"")
                || text.contains("= Serving Benchmark Result =")
                || text.contains("\"schemaVersion\"")) {
            throw new IllegalArgumentException(
                    path + ", line 1: this holds results, and is not a recipe; show it with `streamgauge report`");
        }
        Value root = Yaml.parse(path, text);
        Set<String> keys = root.isMap() ? root.map().keySet() : Set.of();
        if (keys.contains("server_configs")) {
            new TrtLlmFormat(draft).read(root);
        } else if (keys.contains("jobs")) {
            new JobFormat(draft).read(root);
        } else if (!Collections.disjoint(keys, Set.of("streamgauge", "servers", "workloads"))) {
            new OwnFormat(draft, root, stem()).read();
        } else if (keys.stream()
                .anyMatch(key -> root.get(key).isMap()
                        && root.get(key).map().keySet().stream()
                                .anyMatch(Set.of("framework", "seq-len-configs", "scenarios")::contains))) {
            new InferenceXFormat(draft).read(root);
        } else {
            for (String key : keys) {
                Spelling.nearest(key, List.of("server_configs", "jobs", "servers", "workloads"))
                        .ifPresent(meant -> {
                            throw root.get(key).error("is not a key of any recipe; did you mean " + meant + "?");
                        });
            }
            throw new IllegalArgumentException(path + ", line 1: this is not a recipe; " + EXPECTED);
        }
        return draft;
    }
}
