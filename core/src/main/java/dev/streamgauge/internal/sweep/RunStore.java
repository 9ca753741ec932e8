package dev.streamgauge.internal.sweep;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.internal.compare.ReusedRuns;
import dev.streamgauge.internal.folder.ProfileFolder;
import dev.streamgauge.internal.folder.RunCache;
import dev.streamgauge.internal.folder.RunFiles;
import dev.streamgauge.internal.folder.SweepAttempt;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores the runs of an {@link Experiment}. An index lists the points, and each point has a folder of
 * result files. It locks the sweep's folder, sets aside runs that may not be reused, and refuses to mix runs from
 * different environments. It also loads a folder as {@link Results}, even if its index is damaged.
 */
public final class RunStore implements AutoCloseable {

    private final @Nullable Path folder;
    private final @Nullable Path index;
    private final Map<String, ?> indexFields;
    private final @Nullable Closeable lock;
    private final @Nullable SweepAttempt attempt;
    private final RunCache cache = new RunCache();
    private final Collection<SweepPoint> points;
    private boolean ownsIndex;

    /** Locks the folder until it is closed. The index lists whatever {@code points} holds when it is saved. */
    RunStore(SweepFolder target, Collection<SweepPoint> points) {
        this.points = points;
        this.folder = target.path();
        this.index =
                folder == null || target.shardIndex() != null ? target.shardIndex() : folder.resolve(SweepIndex.NAME);
        this.indexFields = target.shardFields();
        this.lock = index == null ? null : SweepIndex.lock(index);
        this.attempt = folder == null || index == null ? null : new SweepAttempt(folder, index, target.reuse());
    }

    boolean keepsRuns() {
        return folder != null;
    }

    /** Profiles are files, so they get a temporary folder if there is no other. */
    Path homeOf(SweepPoint point) throws IOException {
        return folder == null ? Files.createTempDirectory("streamgauge-") : folder.resolve(point.id);
    }

    /** Gives a point the iterations that succeeded before, if they ran on what {@code now} describes. */
    void restore(SweepPoint point, Map<String, String> now, ProgressLines progress) throws IOException {
        Path home = homeOf(point);
        if (!requireNonNull(attempt).mayReuse(home) || !SweepIndex.recordsEnvironment(home)) {
            RunFiles.setAside(home).ifPresent(earlier -> progress.setAside(point, earlier));
        }
        AtomicFile.removeStaleTemporaryFiles(home, Duration.ZERO);
        restoreRuns(point, progress);
        SweepIndex.requireSameEnvironment(home, point.toString(), now);
        attempt.claim(home);
    }

    /** Gives the point the stored runs that it does not have yet. */
    void restoreRuns(SweepPoint point, ProgressLines progress) throws IOException {
        for (Slot slot : point.counts.slots().toList()) {
            if (folder != null && !point.runs.containsKey(slot)) {
                Path file = fileOf(point, slot);
                Optional<Summary> stored = cache.load(file);
                if (stored.isEmpty() && Files.exists(file)) {
                    progress.damaged(file);
                }
                Summary run =
                        stored.flatMap(each -> point.subject.reuse(slot, each)).orElse(null);
                if (run != null) {
                    Instant date = run instanceof RunResult measured
                            ? measured.startedAt()
                            : Files.getLastModifiedTime(file).toInstant();
                    if (!run.equals(stored.get())) {
                        run.save(file);
                        run = cache.keep(run, file);
                    }
                    point.runs.put(slot, ReusedRuns.mark(run, date));
                }
            }
        }
    }

    boolean reusesFolder() {
        return attempt != null && attempt.reusesFolder();
    }

    /** Records that the sweep has measured everything. */
    void end() throws IOException {
        if (attempt != null) {
            attempt.finish();
        }
    }

    /** Whether the folder's index is still an earlier sweep's. */
    boolean keptEarlierIndex() {
        return index != null && !ownsIndex;
    }

    /**
     * A sweep that cannot even find its engine leaves an earlier index alone until it has a run, since that may be a
     * baseline's.
     */
    void begin(ProgressLines progress) throws IOException {
        if (folder == null || index == null) {
            return;
        }
        requireNonNull(attempt).begin();
        if (!indexFields.isEmpty()
                || !Files.exists(index)
                || points.stream().allMatch(point -> point.unfinished == null || point.isSkipped())) {
            takeIndex(progress);
        }
        Verdicts.removeFrom(folder);
    }

    private void takeIndex(ProgressLines progress) throws IOException {
        if (indexFields.isEmpty()) {
            SweepIndex.setAsideIfOlder(requireNonNull(folder)).ifPresent(progress::olderSweepSetAside);
        }
        ownsIndex = true;
        saveIndex();
    }

    boolean hasFile(SweepPoint point, Slot slot) {
        return folder != null
                && requireNonNull(attempt).mayReuse(folder.resolve(point.id))
                && Files.exists(fileOf(point, slot));
    }

    Optional<Path> journalOf(SweepPoint point, Slot slot) {
        return folder == null ? Optional.empty() : Optional.of(Journal.beside(fileOf(point, slot)));
    }

    /** Returns the same run, which may have left its samples on disk. */
    Summary save(SweepPoint point, Slot slot, Summary run, ProgressLines progress) throws IOException {
        if (folder == null) {
            return run;
        }
        RunFiles.save(fileOf(point, slot), run);
        if (!ownsIndex) {
            takeIndex(progress);
        }
        return cache.keep(run, fileOf(point, slot));
    }

    /** Writes a run again, after more has been added to it. */
    void update(SweepPoint point, Slot slot, Summary run) throws IOException {
        if (folder != null) {
            run.save(fileOf(point, slot));
        }
    }

    void saveIndex() throws IOException {
        if (index != null && ownsIndex) {
            SweepIndex.write(index, points.stream().map(SweepPoint::entry).toList(), indexFields);
        }
    }

    /** Reads the points that an index lists. */
    public static Results load(Path folder, List<SweepIndex.Entry> entries, RunCache cache) throws IOException {
        List<Point> points = new ArrayList<>();
        for (SweepIndex.Entry entry : entries) {
            points.add(loadPoint(folder.resolve(entry.folder()), entry, cache));
        }
        return Results.of(points);
    }

    /** Reads the points of a folder whose index is damaged. Each gets the name that its runs record. */
    public static Results recover(Path folder, RunCache cache) throws IOException {
        List<Point> points = new ArrayList<>();
        for (SweepIndex.Entry entry : SweepIndex.recover(folder)) {
            PointData point = loadPoint(folder.resolve(entry.folder()), entry, cache);
            String name = PointData.runsOf(point)
                    .flatMap(run -> Stream.ofNullable(run.metadata().get("benchmark")))
                    .findFirst()
                    .orElse(entry.folder());
            points.add(point.renamed(name));
        }
        return Results.of(points);
    }

    private static PointData loadPoint(Path home, SweepIndex.Entry entry, RunCache cache) throws IOException {
        Unfinished unfinished = entry.unfinished();
        List<List<Summary>> forks = new ArrayList<>();
        for (int fork = 1; fork <= entry.forks(); fork++) {
            List<Summary> runs = new ArrayList<>();
            for (int iteration = 1; iteration <= entry.iterations(); iteration++) {
                Path file = RunFiles.of(home, fork, iteration);
                Optional<Summary> run = cache.load(file);
                run.ifPresent(runs::add);
                if (run.isEmpty() && unfinished == null) {
                    unfinished = Unfinished.failed(
                            Files.exists(file)
                                    ? file
                                            + " is empty or cut short, and was left out; run the sweep again to replace it"
                                    : "the sweep did not finish");
                }
            }
            if (!runs.isEmpty()) {
                forks.add(List.copyOf(runs));
            }
        }
        return new PointData(
                entry.benchmark(), entry.params(), List.copyOf(forks), unfinished, ProfileFolder.allOf(home));
    }

    private Path fileOf(SweepPoint point, Slot slot) {
        return RunFiles.of(requireNonNull(folder).resolve(point.id), slot.fork(), slot.iteration());
    }

    @Override
    public void close() {
        Uncheck.run(() -> IOUtils.close(lock));
    }
}
