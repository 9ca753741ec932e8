package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.toolkit.internal.MarkdownFences;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.toolkit.yaml.internal.Yaml;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Detects the format of a recipe from its content, and calls that format's reader to make a {@link RecipeDraft}. It
 * first extracts the recipe from a Markdown page, and can also check a file for errors that no setting could fix.
 */
public final class RecipeFormats {
    private static final String EXPECTED =
            "expected TensorRT-LLM's perf YAML, an InferenceX master file, a rocprofv3 job file,"
                    + " Streamgauge's YAML with servers and workloads, or shell commands with a benchmark client";

    private static final Set<String> INFERENCEX_KEYS = Set.of("framework", "seq-len-configs", "scenarios");

    private static final Pattern YAML_KEY = Pattern.compile(
            "(?m)(?:^[ \\t]*+|^[ \\t{]*+\"|, ?\")(server_configs|jobs|servers|workloads|search-space)\"?:");
    private static final Pattern SHELL_LINE = Pattern.compile(
            ShellCommands.SERVER_OR_CLIENT + "|(?m:^(export \\w+=|(for|while) .*; do$|python[\\d.]* \\S+ (-|\\\\$)))");

    private RecipeFormats() {}

    /** Throws if the recipe has an error that no setting could fix. */
    public static void check(RecipeFile file) {
        try {
            read(file, RecipeOptions.NONE.withSimulate(file.storedPlan != null));
        } catch (IllegalArgumentException e) {
            if (!(e.getCause() instanceof ScriptException error && error.needsValue)) {
                throw e;
            }
        }
    }

    public static RecipeDraft read(RecipeFile whole, RecipeOptions options) {
        RecipeDraft draft = new RecipeDraft(options);
        if (whole.storedPlan != null) {
            new ResultFormat(draft, whole).read(whole.storedPlan);
            return draft;
        }
        if (options.baseUrl() != null || options.trustsPlan()) {
            throw new IllegalArgumentException("--base-url and --trust-plan are for running a stored result again, and "
                    + whole.path + " is none; leave them out");
        }
        RecipeFile file = unfenced(whole);
        if (isShell(file.text)) {
            new ShellFormat(file, draft).read();
            return draft;
        }
        if (file.text.contains("\"request_throughput\"")
                || file.text.contains("= Serving Benchmark Result =")
                || file.text.contains("\"schemaVersion\"")) {
            throw new IllegalArgumentException(
                    file.path
                            + ", line 1: this holds results, and is not a recipe; show it with `streamgauge report`. Only one run's own result file can be run again");
        }
        Value root = Yaml.parse(file.path, file.text);
        Set<String> keys = root.isMap() ? root.map().keySet() : Set.of();
        if (keys.contains("server_configs")) {
            new TrtLlmFormat(draft).read(root);
        } else if (keys.contains("jobs")) {
            new JobFormat(draft).read(root);
        } else if (!Collections.disjoint(keys, Set.of("streamgauge", "servers", "workloads"))) {
            new OwnFormat(draft, root, file.stem()).read();
        } else if (keys.stream().map(root::get).anyMatch(RecipeFormats::isInferenceXEntry)) {
            new InferenceXFormat(draft).read(root);
        } else {
            for (String key : keys) {
                Spelling.nearest(key, List.of("server_configs", "jobs", "servers", "workloads"))
                        .ifPresent(meant -> {
                            throw root.get(key).error("is not a key of any recipe; did you mean " + meant + "?");
                        });
            }
            throw new IllegalArgumentException(file.path + ", line 1: this is not a recipe; " + EXPECTED);
        }
        return draft;
    }

    private static boolean isShell(String text) {
        return (text.startsWith("#!") || SHELL_LINE.matcher(text).find())
                && !YAML_KEY.matcher(text).find();
    }

    /**
     * Extracts the recipe from a Markdown page: its block of YAML or JSON if it has one, or else its commands. Any
     * other file is returned as it is.
     */
    private static RecipeFile unfenced(RecipeFile file) {
        List<String> lines = file.text.lines().toList();
        List<MarkdownFences.Block> blocks = MarkdownFences.in(lines);
        if (blocks.isEmpty()
                || file.text.startsWith("#!")
                || YAML_KEY.matcher(MarkdownFences.keeping(lines, block -> false, line -> !line.startsWith(" ")))
                        .find()) {
            return file;
        }
        List<MarkdownFences.Block> recipes = blocks.stream()
                .filter(block -> lines.subList(block.from(), block.to()).stream()
                        .anyMatch(line -> YAML_KEY.matcher(line).find()))
                .toList();
        if (recipes.size() > 1) {
            throw new IllegalArgumentException(file.path + ", line "
                    + recipes.get(1).from() + ": a second recipe starts here; keep one in a file");
        }
        return new RecipeFile(
                file.path,
                recipes.isEmpty()
                        ? MarkdownFences.keeping(
                                lines,
                                block -> !block.language().matches("py(thon)?3?|json\\w*|ya?ml|toml|diff"),
                                ShellCommands::startsCode)
                        : MarkdownFences.keeping(lines, recipes::contains, line -> false));
    }

    private static boolean isInferenceXEntry(Value entry) {
        return entry.isMap() && !Collections.disjoint(entry.map().keySet(), INFERENCEX_KEYS);
    }
}
