package dev.streamgauge.toolkit.imported.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Comparability;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.folder.BaselineFile;
import dev.streamgauge.internal.folder.RunCache;
import dev.streamgauge.internal.folder.RunFiles;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.internal.sweep.RunStore;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds and reads every result in the files and folders that a user names, for reports and comparisons. It recognises
 * the results of Streamgauge and of other tools by their content, and drops duplicates of a run.
 */
public final class ResultFiles {
    /** The name of the folder that holds the shards of a run until they are merged. */
    public static final String SHARDS = "shards";

    /** The name of the file that merging the shards of a load test writes. */
    public static final String MERGED = "result.json";

    /** The metadata key for the mean number of requests in flight, which some tools record in place of the load. */
    public static final String MEAN_IN_FLIGHT = "source.meanInFlight";

    private static final Pattern NEVER_A_RESULT = Pattern.compile(
            ".*\\.pt\\.trace\\..*|samples_.*|inputs\\.json|profile_export\\.jsonl?|.*\\.(html?|png|jpe?g|svg|pdf|py|pyc|sh|java|ya?ml|safetensors|gguf|bin|pt|db|parquet|pftrace|zip|tar|tgz|jar)");

    /** The names of the files and folders that a sweep or a merge keeps besides its points. */
    private static final Set<String> OWN_NAMES =
            Set.of(SweepIndex.NAME, "verdict.json", "tuning.json", SHARDS, MERGED, "logs");

    private static final int MAX_DEPTH = 8;
    private static final String EXPECTED =
            "expected a result of Streamgauge, vLLM, SGLang, TensorRT-LLM, trtllm-bench, InferenceX, GuideLLM, AIPerf or lm_eval,"
                    + " or text with a \"Serving Benchmark Result\" table";

    private final List<Found> found = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final RunCache runCache = new RunCache();
    private Path input = Path.of("");

    /**
     * Holds one point and the file that it was read from.
     *
     * @param input the file or folder that was named
     * @param sweep the folder of the sweep that the point belongs to; null for a standalone run
     */
    public record Found(
            Point point, Path input, Path file, @Nullable Path sweep) {}

    private ResultFiles() {}

    public static ResultFiles read(List<Path> paths) throws IOException {
        ResultFiles files = new ResultFiles();
        for (Path path : paths.stream().distinct().toList()) {
            int before = files.found.size();
            int findingsBefore = files.findings.size();
            files.input = path;
            if (Files.isDirectory(path)) {
                files.readFolder(path, 0);
                files.dropSavedDuplicates(before);
            } else if (path.endsWith("sweep.json")) {
                files.readSweep(path.resolveSibling(""));
            } else {
                files.readFile(path, true, true);
            }
            if (files.found.size() == before) {
                String problem = Files.isDirectory(path) ? " holds no result; " : ", line 1: this is not a result; ";
                String why = files.findings.stream()
                        .skip(findingsBefore)
                        .filter(Finding::isWarning)
                        .findFirst()
                        .map(finding -> ". " + finding.message())
                        .orElse("");
                throw new IOException(path + problem + EXPECTED + why);
            }
        }
        files.dropPrintedDuplicates();
        return files;
    }

    public List<Found> found() {
        return List.copyOf(found);
    }

    /** Returns the findings about files and results that were skipped. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    private void readSweep(Path folder) throws IOException {
        Path index = folder.resolve(SweepIndex.NAME);
        if (Verdicts.isDamagedIn(folder)) {
            findings.add(
                    Finding.warning(
                            Finding.Kind.INCOMPLETE,
                            folder.resolve("verdict.json")
                                    + " is empty or cut short, so the verdict and the objectives of these runs are not known."));
        }
        Results sweep;
        if (Files.exists(index) && !RunFiles.isWholeJson(index)) {
            findings.add(
                    Finding.warning(
                            Finding.Kind.INCOMPLETE,
                            index
                                    + " is empty or cut short. Every point that has runs beside it is shown, which may include those of an earlier sweep and leaves out any that failed to start."));
            sweep = RunStore.recover(folder, runCache);
        } else {
            List<SweepIndex.Entry> listed = SweepIndex.entries(SweepIndex.open(index));
            Set<String> folders =
                    Set.copyOf(listed.stream().map(SweepIndex.Entry::folder).toList());
            long earlier = SweepIndex.recover(folder).stream()
                    .filter(entry -> !folders.contains(entry.folder()))
                    .count();
            if (earlier > 0) {
                findings.add(
                        Finding.note(
                                Finding.Kind.IMPORTED,
                                folder + " also holds " + Text.count(earlier, "point")
                                        + " of an earlier sweep, and only the latest sweep is shown. Give each sweep a folder of its own to see them together."));
            }
            sweep = RunStore.load(folder, listed, runCache);
        }
        sweep.points().forEach(point -> found.add(new Found(point, input, folder, folder)));
    }

    private void readFolder(Path folder, int depth) throws IOException {
        boolean isSweep = Files.exists(folder.resolve(SweepIndex.NAME));
        boolean hasShards = Files.isDirectory(folder.resolve(SHARDS));
        if (isSweep) {
            readSweep(folder);
        }
        if (hasShards && Files.exists(folder.resolve(MERGED))) {
            readFile(folder.resolve(MERGED), true, true);
        } else if (hasShards && !isSweep) {
            throw new IOException(folder + " holds only shards; join them with: streamgauge merge "
                    + ShellWords.quote(folder.toString()));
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
            boolean isOwn =
                    name.equals(MERGED) ? hasShards : OWN_NAMES.contains(name) || SweepIndex.isPointFolder(child);
            // A baseline file beside a sweep was recorded from such a sweep, so it is not a separate run.
            if ((isSweep || hasShards) && (isOwn || BaselineFile.recognizes(child))) {
                continue;
            }
            if (Files.isDirectory(child)) {
                if (depth < MAX_DEPTH) {
                    readFolder(child, depth + 1);
                } else {
                    findings.add(Finding.warning(
                            Finding.Kind.IMPORTED,
                            child + " is over " + MAX_DEPTH + " folders deep, and was left out; name it by itself."));
                }
            } else if (name.endsWith(Journal.ENDING)) {
                if (!Journal.isSuperseded(child)) {
                    readOrWarn(child, true);
                }
            } else if (name.endsWith(".json") && child.toFile().length() == 0 && Files.isRegularFile(child)) {
                findings.add(Finding.warning(Finding.Kind.IMPORTED, child + " is empty, and was left out."));
            } else if (Files.isRegularFile(child)
                    && !NEVER_A_RESULT.matcher(name).matches()) {
                readOrWarn(child, name.contains(".json"));
            }
        }
    }

    /**
     * Reads a file of a folder, and turns an error into a finding so that the other files are still read. A damaged
     * JSON file may have been a run, so its finding is of the kind that fails a gate.
     */
    private void readOrWarn(Path file, boolean isJson) {
        try {
            if (!readFile(file, isJson, false) && isJson) {
                findings.add(Finding.note(Finding.Kind.IMPORTED, file + " is not a result, and was left out."));
            }
        } catch (IOException e) {
            findings.add(Finding.warning(
                    isJson ? Finding.Kind.INCOMPLETE : Finding.Kind.IMPORTED, Text.reason(e) + ". It was left out."));
        }
    }

    /**
     * Drops printed tables that repeat a result file. A run is often kept in both forms, and the file has more digits.
     */
    private void dropPrintedDuplicates() {
        Function<Found, Summary> run =
                each -> PointData.runsOf(each.point()).findFirst().orElseThrow();
        Function<Found, Long> seconds =
                each -> (long) run.apply(each).scores().get(Metric.DURATION).orElse(0);
        List<Found> single = found.stream().filter(each -> each.sweep() == null).toList();
        Map<Long, List<Found>> saved = single.stream()
                .filter(each -> !run.apply(each).metadata().containsKey(Comparability.PRINTED))
                .collect(Copies.groupedBy(seconds));
        Set<Found> duplicates = Collections.newSetFromMap(new IdentityHashMap<>());
        single.stream()
                .filter(each -> run.apply(each).metadata().containsKey(Comparability.PRINTED))
                .filter(each -> Stream.of(0, 1)
                        .flatMap(less -> saved.getOrDefault(seconds.apply(each) - less, List.of()).stream())
                        .anyMatch(other -> Comparability.isPrintOf(run.apply(each), run.apply(other))))
                .forEach(duplicates::add);
        if (found.removeIf(duplicates::contains)) {
            findings.add(Finding.note(
                    Finding.Kind.IMPORTED,
                    Text.count(duplicates.size(), "printed table")
                            + " repeated a result file, so each such run counts once."));
        }
    }

    /**
     * Drops duplicates among the results from index {@code from} on, and keeps the copy with more runs. A run is often
     * saved twice: in our format and in vLLM's, or by itself and in a summary.
     */
    private void dropSavedDuplicates(int from) {
        List<Found> added = found.subList(from, found.size());
        Set<List<Double>> inSweeps = added.stream()
                .filter(each -> each.sweep() != null)
                .flatMap(each -> PointData.runsOf(each.point()))
                .map(ResultFiles::fingerprintOf)
                .collect(Collectors.toSet());
        Map<Object, Found> kept = new LinkedHashMap<>();
        for (Found each : added) {
            List<Double> figures = PointData.runsOf(each.point())
                    .findFirst()
                    .map(ResultFiles::fingerprintOf)
                    .orElse(List.of());
            // Only unrounded values can distinguish a copy of a run from a repetition of that run.
            boolean isUnrounded = each.sweep() == null
                    && figures.size() == 4
                    && Math.abs(figures.get(0) * 1e3 - Math.rint(figures.get(0) * 1e3)) > 1e-6;
            BinaryOperator<Found> fuller = BinaryOperator.maxBy(
                    Comparator.comparingInt(it -> it.point().runs().size()));
            if (!isUnrounded || !inSweeps.contains(figures)) {
                kept.merge(isUnrounded ? figures : each, each, fuller);
            }
        }
        added.clear();
        added.addAll(kept.values());
    }

    private static List<Double> fingerprintOf(Summary run) {
        return Stream.of(Metric.DURATION, Metric.SUCCESSFUL_REQUESTS, Metric.OUTPUT_TOKENS, Latency.TTFT.mean())
                .flatMap(metric -> run.scores().get(metric).stream().boxed())
                .toList();
    }

    /** Reads a file, and returns whether it held a result. Broken JSON is an error only where JSON is expected. */
    private boolean readFile(Path file, boolean mayBeJson, boolean isNamed) throws IOException {
        if (mayBeJson && BaselineFile.recognizes(file)) {
            return found.addAll(BaselineFile.read(file).stream()
                    .map(point -> new Found(point, input, file, file))
                    .toList());
        }
        List<Summary> runs;
        try {
            runs = JsonResults.read(file);
        } catch (IOException notJson) {
            // A log may start with a bracket and so look like JSON.
            TextResults text = TextResults.read(file);
            boolean holdsText =
                    text.runs.stream().anyMatch(run -> run.metadata().containsKey(Comparability.PRINTED))
                            || (notJson.getCause() instanceof JsonProcessingException
                                    && !text.runs.isEmpty()
                                    && text.errors.isEmpty()
                                    && !file.toString().contains(".json"));
            if (mayBeJson && !holdsText) {
                throw notJson;
            }
            return add(file, accepted(text, file, isNamed));
        }
        return add(file, runs.isEmpty() ? accepted(TextResults.read(file), file, isNamed) : runs);
    }

    private List<Summary> accepted(TextResults text, Path file, boolean isNamed) throws IOException {
        if (isNamed && !text.errors.isEmpty()) {
            throw new IOException("Cannot read " + file + ": " + text.errors.get(0));
        }
        text.errors.stream()
                .limit(3)
                .forEach(problem -> findings.add(Finding.warning(
                        Finding.Kind.IMPORTED,
                        file + ", " + problem + ". It was left out"
                                + (text.errors.size() > 3 ? ", as one of " + text.errors.size() + " there." : "."))));
        if (!text.unrecognizedLines.isEmpty()) {
            findings.add(
                    Finding.warning(
                            Finding.Kind.IMPORTED,
                            file + ", line " + text.unrecognizedLines.get(0)
                                    + (text.unrecognizedLines.size() > 1
                                            ? " and " + (text.unrecognizedLines.size() - 1) + " more"
                                            : "")
                                    + ": this looks like a result, but is in no table that is read, and was left out. Paste a table with its title."));
        }
        return text.runs;
    }

    private boolean add(Path file, List<Summary> runs) {
        for (int i = 0; i < runs.size(); i++) {
            Map<String, String> source = runs.get(i).metadata();
            String suffix =
                    source.containsKey(Comparability.PRINTED) ? " table " + (i + 1) : ":" + source.get("source.place");
            String name = file.getFileName() + (runs.size() == 1 ? "" : suffix);
            found.add(new Found(
                    Point.of(name, Map.of(), List.of(List.of(runCache.keep(runs.get(i), file)))), input, file, null));
        }
        return !runs.isEmpty();
    }
}
