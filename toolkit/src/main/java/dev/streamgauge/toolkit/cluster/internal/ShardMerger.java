package dev.streamgauge.toolkit.cluster.internal;

import static dev.streamgauge.internal.plan.ClientSettings.SHARD;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.RunCache;
import dev.streamgauge.internal.folder.RunFiles;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.store.RunMerge;
import dev.streamgauge.internal.store.StoredFormat;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.internal.sweep.RunStore;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Merges the shards in an output folder into an ordinary result in that folder: {@code result.json} for a load, or
 * {@code sweep.json} for a recipe. It reports shards that are missing or unfinished, and how far apart a load's shards
 * started. So that a recipe can be resumed, it also says whether a shard has finished, and deletes the shard indexes of
 * an earlier plan.
 */
public final class ShardMerger {

    /** A shard's index has this key if the shard ran to its end and no accuracy check or profiler failed. */
    public static final String FINISHED = "finished";

    /** A difference between the shards' start times gets a warning if it exceeds both this and 1% of the run. */
    private static final double HARMLESS_SKEW_MILLIS = 50;

    private final Path out;
    private final List<ShardSet.Part<RunResult>> loads = new ArrayList<>();
    private final List<ShardSet.Part<JsonFields>> sweeps = new ArrayList<>();
    private final List<String> unreadable = new ArrayList<>();

    public ShardMerger(Path out) throws IOException {
        this.out = out;
        for (Path file : ShardFiles.in(out)) {
            try {
                read(file);
            } catch (IOException e) {
                unreadable.add(Text.reason(e) + "; it is left out.");
            }
        }
        if (loads.isEmpty() && sweeps.isEmpty()) {
            String advice =
                    " holds no shard; give every shard this folder as its --out. " + String.join(" ", unreadable);
            throw new IOException(out + advice.stripTrailing());
        }
        if (!loads.isEmpty() && !sweeps.isEmpty()) {
            throw new IOException(out + " holds shards of both a load and a recipe; give each a folder of its own");
        }
    }

    private void read(Path file) throws IOException {
        if (SweepIndex.KIND.equals(SummaryFile.kindOf(file))) {
            JsonFields index = SweepIndex.open(file);
            sweeps.add(new ShardSet.Part<>(
                    file, ShardFiles.recordedIn(file, index.text("shard")), Map.of("plan", index.text("plan")), index));
            return;
        }
        RunResult run = RunResult.load(file);
        RunPlan plan = RunPlan.of(run);
        if (!plan.client().has(SHARD)) {
            throw new IOException(file + " does not say which shard it is");
        }
        Shard shard = plan.shard();
        if (run.requests().isEmpty()) {
            throw new IOException("Shard " + shard + " was stopped before it sent anything");
        }
        Map<String, String> identity = new TreeMap<>(PlanText.metadata(plan));
        identity.put("endpoint.model", run.metadata().getOrDefault("endpoint.model", ""));
        identity.put("start", run.startedAt().toString());
        // The tokenizer's path may differ between machines, so compare only whether there was one. Prompts made without
        // a tokenizer are different prompts.
        identity.put("tokenizer", run.metadata().getOrDefault("tokenizer", "").equals("none") ? "missing" : "found");
        loads.add(new ShardSet.Part<>(file, shard, identity, run));
    }

    public boolean isLoad() {
        return !loads.isEmpty();
    }

    public RunResult load() throws IOException {
        ShardSet<RunResult> parts = new ShardSet<>(loads, unreadable);
        List<Finding> findings = new ArrayList<>();
        Stream<String> missing =
                parts.missing().map(shard -> "Shard " + shard + " is missing, and so is its share of the load.");
        Stream.concat(missing, parts.problems.stream())
                .forEach(why -> findings.add(Finding.warning(Finding.Kind.INCOMPLETE, why)));
        Collection<RunResult> runs = parts.usable.values();
        RunResult first = runs.iterator().next();
        Map<String, String> metadata = new LinkedHashMap<>(first.metadata());
        metadata.keySet()
                .removeIf(key -> key.matches("shard|start\\..*")
                        || runs.stream()
                                        .map(run -> run.metadata().get(key))
                                        .distinct()
                                        .count()
                                > 1);
        Stream<String> hosts = runs.stream().map(run -> run.metadata().getOrDefault("host", "unknown"));
        metadata.put("host", hosts.distinct().collect(Collectors.joining(", ")));
        metadata.put("shards", Integer.toString(parts.count));
        DoubleSummaryStatistics starts = runs.stream()
                .mapToDouble(run -> millis(run, "start.lateMillis") + millis(run, "start.clockOffsetMillis"))
                .summaryStatistics();
        double skew = starts.getMax() - starts.getMin();
        metadata.put("start.skewMillis", Text.decimals(skew, 3));
        String skewMessage = Text.count(runs.size(), "shard") + " on " + metadata.get("host") + " started within "
                + Text.decimals(skew, 1) + " ms of one another.";
        boolean matters = skew > Math.max(HARMLESS_SKEW_MILLIS, first.duration().toMillis() / 100.0);
        String advice = " That spreads the load out; check the machines' clocks, and that they are idle.";
        Finding.Kind kind = Finding.Kind.START_SKEW;
        findings.add(matters ? Finding.warning(kind, skewMessage + advice) : Finding.note(kind, skewMessage));
        Map<String, RunResult> named = new LinkedHashMap<>();
        parts.usable.forEach((index, run) -> named.put("Shard " + new Shard(index, parts.count), run));
        RunResult merged = RunMerge.of(named, metadata, findings);
        merged.save(out.resolve(ResultFiles.MERGED));
        return merged;
    }

    private static double millis(RunResult run, String key) {
        String value = run.metadata().getOrDefault(key, "");
        return value.matches("-?\\d{1,15}(\\.\\d+)?") ? Double.parseDouble(value) : 0;
    }

    /**
     * Merges a recipe's shards. The points of a missing shard are listed as failed, so that no gate can pass without
     * them.
     */
    public Results sweep() throws IOException {
        ShardSet<JsonFields> parts = new ShardSet<>(sweeps, unreadable);
        Map<List<?>, SweepIndex.Entry> listed = new HashMap<>();
        for (JsonFields index : parts.usable.values()) {
            SweepIndex.entries(index).forEach(entry -> listed.put(List.of(entry.benchmark(), entry.params()), entry));
        }
        List<SweepIndex.Entry> entries = new ArrayList<>();
        Set<Integer> incompleteShards = new HashSet<>();
        for (JsonFields point : parts.usable.values().iterator().next().objects("planned")) {
            Shard shard = new Shard((int) point.whole("shard", 0, parts.count - 1), parts.count);
            SweepIndex.Entry entry = listed.get(List.of(point.text("benchmark"), point.texts("params")));
            if (entry == null) {
                entry = failed(point.text("benchmark"), point.texts("params"), "shard " + shard + " is missing");
                incompleteShards.add(shard.index());
            } else if (entry.reason(false).isPresent() || (entry.unfinished() == null && !hasLastRun(entry))) {
                entry = entry.failing("shard " + shard + " did not finish it"
                        + entry.reason(false).map(why -> ": " + why).orElse(""));
                incompleteShards.add(shard.index());
            }
            entries.add(entry);
        }
        parts.usable.forEach((shard, index) -> {
            if (!index.has(FINISHED) && !incompleteShards.contains(shard)) {
                parts.problems.add(
                        "Shard " + new Shard(shard, parts.count) + " did not finish its accuracy checks or profiles.");
            }
        });
        if (!parts.problems.isEmpty()) {
            entries.add(failed("shards", Map.of(), String.join(" ", parts.problems)));
        }
        if (parts.usable.values().iterator().next().whole("schemaVersion", 1, StoredFormat.VERSION)
                == StoredFormat.VERSION) {
            SweepIndex.setAsideIfOlder(out);
        }
        SweepIndex.write(out.resolve(SweepIndex.NAME), entries, Map.of());
        return Results.load(out);
    }

    private static SweepIndex.Entry failed(String benchmark, Map<String, String> params, String why) {
        return new SweepIndex.Entry("missing", benchmark, params, 1, 1, Unfinished.failed(why));
    }

    private boolean hasLastRun(SweepIndex.Entry entry) {
        return Files.exists(RunFiles.of(out.resolve(entry.folder()), entry.forks(), entry.iterations()));
    }

    /** Returns whether the folder holds clean runs of all the points of this shard of this plan. */
    public static boolean isFinished(Path out, Shard shard, String plan) {
        try {
            JsonFields index = SweepIndex.open(ShardFiles.fileOf(out, shard));
            return index.text("plan").equals(plan)
                    && index.has(FINISHED)
                    && RunStore.load(out, SweepIndex.entries(index), new RunCache()).points().stream()
                            .allMatch(Point::isClean);
        } catch (IOException absentOrUnreadable) {
            return false;
        }
    }

    /**
     * Deletes the shard indexes of an earlier plan or shard count. The runs stay, and are reused where they still
     * apply.
     */
    public static void forgetOtherPlans(Path out, int shards, String plan) throws IOException {
        for (Path file : ShardFiles.in(out)) {
            if (!SweepIndex.KIND.equals(SummaryFile.kindOf(file))) {
                throw new IOException(file + " is not a recipe's shard; use another --out");
            }
            JsonFields index = SweepIndex.open(file);
            if (!index.text("plan").equals(plan) || !index.text("shard").endsWith("/" + shards)) {
                Files.delete(file);
            }
        }
    }
}
