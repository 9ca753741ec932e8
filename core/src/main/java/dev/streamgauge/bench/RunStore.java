package dev.streamgauge.bench;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.PlannedPoint.Slot;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sweep's folder: {@code sweep.json} lists its points, and each point has a folder of result files. */
final class RunStore implements AutoCloseable {
    private static final String INDEX = "sweep.json";
    private static final String ENVIRONMENT = "environment.json";
    private static final String KIND = "streamgauge-sweep";
    private static final int SCHEMA_VERSION = 1;

    private final @Nullable Path folder;
    private final @Nullable FileChannel lock;

    /** With no folder it keeps nothing. */
    RunStore(@Nullable Path folder) {
        this.folder = folder;
        this.lock = folder == null ? null : lock(folder);
    }

    private static FileChannel lock(Path folder) {
        try {
            Path file = Folders.create(folder).resolve(".lock");
            FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                channel.close();
                throw new IOException("another sweep is writing there");
            }
            return channel;
        } catch (IOException | OverlappingFileLockException e) {
            String why = e instanceof IOException ? Text.reason(e) : "another sweep is writing there";
            throw new IllegalArgumentException(
                    "out is " + folder + ", which cannot be used: " + why + "; choose another folder", e);
        }
    }

    boolean hasIndex() {
        return folder != null && Files.exists(folder.resolve(INDEX));
    }

    boolean keepsRuns() {
        return folder != null;
    }

    /** Gives a point the iterations that succeeded before, if they ran on what {@code now} describes. */
    void restore(PlannedPoint point, Map<String, String> now) throws IOException {
        Path home = requireNonNull(folder).resolve(point.id);
        for (Slot slot :
                point.slots().filter(slot -> Files.exists(fileOf(home, slot))).toList()) {
            RunResult run = RunResult.load(fileOf(home, slot));
            if (run.isComplete() && run.failed() == 0) {
                point.runs.put(slot, run);
            }
        }
        String[] files = Objects.requireNonNullElse(
                home.toFile().list((parent, name) -> name.startsWith("fork-")), new String[0]);
        if (files.length == 0) {
            Json.save(home.resolve(ENVIRONMENT), now);
            return;
        }
        Map<?, ?> before = JsonFields.load(home.resolve(ENVIRONMENT)).asMap();
        String changes = Stream.concat(before.keySet().stream(), now.keySet().stream())
                .map(String::valueOf)
                .distinct()
                .filter(key -> !Objects.equals(before.get(key), now.get(key)))
                .map(key -> key + " was " + Json.excerpt(before.get(key)) + " and is now " + Json.excerpt(now.get(key)))
                .collect(Collectors.joining("; "));
        if (!changes.isEmpty()) {
            throw new IllegalStateException(folder + " holds runs of " + point.scenario
                    + " that cannot be mixed with new ones: " + changes + ". Use another folder");
        }
    }

    /** A failed run that is being replaced is kept under another name. */
    void save(PlannedPoint point, Slot slot, RunResult run) throws IOException {
        if (folder != null) {
            Path file = fileOf(folder.resolve(point.id), slot);
            if (Files.exists(file)) {
                Files.move(file, file.resolveSibling("failed-" + UUID.randomUUID() + "-" + file.getFileName()));
            }
            run.save(file);
        }
    }

    void saveIndex(List<PlannedPoint> points) throws IOException {
        if (folder == null) {
            return;
        }
        List<Map<String, Object>> entries = points.stream()
                .<Map<String, Object>>map(point -> new TreeMap<>(Map.of(
                        "folder",
                        point.id,
                        "benchmark",
                        point.scenario.benchmark(),
                        "params",
                        point.scenario.params,
                        "forks",
                        point.counts.forks(),
                        "iterations",
                        point.counts.iterations(),
                        "failure",
                        Objects.toString(point.failure, ""))))
                .toList();
        Json.save(folder.resolve(INDEX), Json.object("kind", KIND, "schemaVersion", SCHEMA_VERSION, "points", entries));
    }

    static List<Point> load(Path folder) throws IOException {
        JsonFields index = JsonFields.load(folder.resolve(INDEX)).ofKind(KIND, SCHEMA_VERSION);
        List<Point> points = new ArrayList<>();
        for (JsonFields entry : index.objects("points")) {
            points.add(loadPoint(folder, entry));
        }
        return points;
    }

    private static Point loadPoint(Path folder, JsonFields entry) throws IOException {
        if (!entry.text("folder").matches("[\\w-]+")) {
            throw entry.wrong("folder", "the name of a folder beside this file");
        }
        String failure = entry.text("failure");
        List<List<Summary>> forks = new ArrayList<>();
        for (int fork = 1; fork <= entry.whole("forks", 1, 100_000); fork++) {
            List<Summary> runs = new ArrayList<>();
            for (int iteration = 1; iteration <= entry.whole("iterations", 1, 100_000); iteration++) {
                Path file = fileOf(folder.resolve(entry.text("folder")), new Slot(fork, iteration));
                if (Files.exists(file)) {
                    runs.add(RunResult.load(file));
                } else if (failure.isEmpty()) {
                    failure = "the sweep did not finish";
                }
            }
            if (!runs.isEmpty()) {
                forks.add(List.copyOf(runs));
            }
        }
        return new PointData(
                entry.text("benchmark"), entry.texts("params"), List.copyOf(forks), failure.isEmpty() ? null : failure);
    }

    private static Path fileOf(Path home, Slot slot) {
        return home.resolve("fork-" + slot.fork() + "-iteration-" + slot.iteration() + ".json");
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
