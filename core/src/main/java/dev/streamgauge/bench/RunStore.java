package dev.streamgauge.bench;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.PlannedPoint.Slot;
import dev.streamgauge.bench.internal.ProfileFolder;
import dev.streamgauge.bench.internal.SweepIndex;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A sweep's folder: an index lists its points, and each point has a folder of result files. */
final class RunStore implements AutoCloseable {
    /** Describes the evaluations whose scores a run holds. */
    static final String EVALUATED = "evaluated";

    private final @Nullable Path folder;
    private final @Nullable Path index;
    private final Map<String, ?> indexFields;
    private final @Nullable FileChannel lock;
    private List<PlannedPoint> points = List.of();
    private boolean ownsIndex;

    /** With no folder it keeps nothing. The index is in the folder, unless it is a shard's. */
    RunStore(@Nullable Path folder, @Nullable Path shardIndex, Map<String, ?> indexFields) {
        this.folder = folder;
        this.index = folder == null ? null : Objects.requireNonNullElse(shardIndex, folder.resolve(SweepIndex.NAME));
        this.indexFields = indexFields;
        this.lock = index == null ? null : SweepIndex.lock(index);
    }

    boolean keepsRuns() {
        return folder != null;
    }

    /** Profiles are files, so they get a temporary folder if there is no other. */
    Path homeOf(PlannedPoint point) throws IOException {
        return folder == null ? Files.createTempDirectory("streamgauge-") : folder.resolve(point.id);
    }

    /** Gives a point the iterations that succeeded before, if they ran on what {@code now} describes. */
    void restore(PlannedPoint point, Map<String, String> now) throws IOException {
        Path home = homeOf(point);
        for (Slot slot :
                point.slots().filter(slot -> Files.exists(fileOf(home, slot))).toList()) {
            RunResult run = RunResult.load(fileOf(home, slot));
            if (run.isComplete()
                    && run.failed() == 0
                    && (!point.isEvaluatedAfter(slot)
                            || point.scenario
                                    .describeEvaluations()
                                    .equals(run.metadata().get(EVALUATED)))) {
                point.runs.put(slot, run);
            }
        }
        SweepIndex.requireSameEnvironment(home, point.scenario.toString(), now);
    }

    /** Whether the folder's index is still an earlier sweep's. */
    boolean keptEarlierIndex() {
        return index != null && !ownsIndex;
    }

    /**
     * A sweep that cannot even find its engine leaves an earlier index alone until it has a run, since that may be a
     * baseline's.
     */
    void begin(List<PlannedPoint> planned) throws IOException {
        points = planned;
        ownsIndex = !indexFields.isEmpty()
                || !Files.exists(requireNonNull(index))
                || planned.stream().allMatch(point -> point.failure == null || point.scenario.skipped != null);
        saveIndex();
    }

    void save(PlannedPoint point, Slot slot, RunResult run) throws IOException {
        if (folder != null) {
            SweepIndex.saveRun(fileOf(homeOf(point), slot), run);
            if (!ownsIndex) {
                ownsIndex = true;
                saveIndex();
            }
        }
    }

    /** Writes a run again, with more said about it. */
    void update(PlannedPoint point, Slot slot, RunResult run) throws IOException {
        if (folder != null) {
            run.save(fileOf(homeOf(point), slot));
        }
    }

    void saveIndex() throws IOException {
        if (index != null && ownsIndex) {
            SweepIndex.write(
                    index,
                    points.stream()
                            .map(point -> new SweepIndex.Entry(
                                    point.id,
                                    point.scenario.benchmark(),
                                    point.scenario.params,
                                    point.counts.forks(),
                                    point.counts.iterations(),
                                    Objects.toString(point.failure, "")))
                            .toList(),
                    indexFields);
        }
    }

    static List<Point> load(Path folder, List<SweepIndex.Entry> entries) throws IOException {
        List<Point> points = new ArrayList<>();
        for (SweepIndex.Entry entry : entries) {
            points.add(loadPoint(folder.resolve(entry.folder()), entry));
        }
        return points;
    }

    private static Point loadPoint(Path home, SweepIndex.Entry entry) throws IOException {
        String failure = entry.failure();
        List<List<Summary>> forks = new ArrayList<>();
        for (int fork = 1; fork <= entry.forks(); fork++) {
            List<Summary> runs = new ArrayList<>();
            for (int iteration = 1; iteration <= entry.iterations(); iteration++) {
                Path file = SweepIndex.runFile(home, fork, iteration);
                if (Files.exists(file)) {
                    runs.add(Summary.load(file));
                } else if (failure.isEmpty()) {
                    failure = "the sweep did not finish";
                }
            }
            if (!runs.isEmpty()) {
                forks.add(List.copyOf(runs));
            }
        }
        return new PointData(
                entry.benchmark(),
                entry.params(),
                List.copyOf(forks),
                failure.isEmpty() ? null : failure,
                ProfileFolder.allOf(home));
    }

    private static Path fileOf(Path home, Slot slot) {
        return SweepIndex.runFile(home, slot.fork(), slot.iteration());
    }

    @Override
    public void close() {
        try {
            if (lock != null) {
                lock.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
