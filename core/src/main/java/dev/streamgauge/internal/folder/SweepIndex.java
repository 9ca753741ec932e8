package dev.streamgauge.internal.folder;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.store.StoredFormat;
import dev.streamgauge.internal.store.SummaryFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes {@code sweep.json}, which lists a sweep's points and their folders. It also locks a sweep's folder,
 * and checks that a point's runs all come from the same environment. It can list the points of a folder whose index is
 * damaged, and sets aside a sweep of an older format.
 */
public final class SweepIndex {
    public static final String NAME = "sweep.json";
    public static final String KIND = "streamgauge-sweep";

    private static final String ENVIRONMENT_KIND = "streamgauge-environment";

    private static final int MAX_RUNS = 100_000;

    private static final String ENVIRONMENT = "environment.json";
    private static final Pattern POINT_FOLDER = Pattern.compile("\\p{XDigit}{16}(-\\d+)?");
    private static final Pattern RUN_FILE =
            Pattern.compile("fork-(\\d{1,5})-iteration-(\\d{1,5})\\.json(\\.(gz|zst|xz|bz2))?");
    private static final Map<Path, FileChannel> LOCK_FILES = new HashMap<>();

    private SweepIndex() {}

    /** One point in the index. {@code unfinished} is null unless the point was skipped or has failed. */
    public record Entry(
            String folder,
            String benchmark,
            Map<String, String> params,
            int forks,
            int iterations,
            @Nullable Unfinished unfinished) {
        public Entry failing(String why) {
            return new Entry(folder, benchmark, params, forks, iterations, Unfinished.failed(why));
        }

        private Json.Fields asJson() {
            return Json.object()
                    .with("folder", folder)
                    .with("benchmark", benchmark)
                    .with("params", params)
                    .with("forks", forks)
                    .with("iterations", iterations)
                    .with("failure", reason(false).orElse(null))
                    .with("skipped", reason(true).orElse(null));
        }

        public Optional<String> reason(boolean skipped) {
            return Optional.ofNullable(unfinished)
                    .filter(why -> why.skipped() == skipped)
                    .map(Unfinished::reason);
        }
    }

    public static void write(Path file, List<Entry> points, Map<String, ?> more) throws IOException {
        Json.Fields fields = Json.document(KIND, StoredFormat.VERSION)
                .with("points", points.stream().map(Entry::asJson).toList());
        Json.save(file, Copies.joined(fields, Json.copyOf(more)));
    }

    /**
     * Points had other ids before format 3, so no later sweep can resume such a folder. Its index and its points are moved whole to a
     * folder within it, which is returned, and which still opens as a sweep. Empty if the folder holds no such sweep.
     */
    public static Optional<Path> setAsideIfOlder(Path folder) throws IOException {
        Path index = folder.resolve(NAME);
        if (!KIND.equals(SummaryFile.kindOf(index))
                || !RunFiles.isWholeJson(index)
                || open(index).whole("schemaVersion", 1, StoredFormat.VERSION) == StoredFormat.VERSION) {
            return Optional.empty();
        }
        Path earlier = RunFiles.newFolderForEarlierRuns(folder);
        List<String> names = new ArrayList<>(List.of("verdict.json", "best.yaml", "report.html"));
        entries(open(index)).forEach(entry -> names.add(entry.folder()));
        // The index goes last, so that a kill leaves the rest to be moved by the next sweep.
        names.add(NAME);
        for (String name : names) {
            if (Files.exists(folder.resolve(name))) {
                Files.move(folder.resolve(name), earlier.resolve(name));
            }
        }
        return Optional.of(earlier);
    }

    public static JsonFields open(Path file) throws IOException {
        return JsonFields.load(file).ofKind(KIND, StoredFormat.VERSION);
    }

    public static List<Entry> entries(JsonFields index) throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (JsonFields point : index.objects("points")) {
            if (!point.text("folder").matches("[\\w-]+")) {
                throw point.wrong("folder", "the name of a folder beside this file");
            }
            entries.add(new Entry(
                    point.text("folder"),
                    point.text("benchmark"),
                    point.texts("params"),
                    (int) point.whole("forks", 1, MAX_RUNS),
                    (int) point.whole("iterations", 1, MAX_RUNS),
                    unfinishedOf(point)));
        }
        return entries;
    }

    private static @Nullable Unfinished unfinishedOf(JsonFields point) throws IOException {
        if (point.has("skipped")) {
            return new Unfinished(true, point.text("skipped"));
        }
        return point.has("failure") ? Unfinished.failed(point.text("failure")) : null;
    }

    /** Returns why the folder lacks some of these runs, or empty if it has them all. A sweep itself only warns when it cannot save. */
    public static Optional<String> unsavedIn(Path folder, Results results) {
        try {
            long saved = 0;
            for (Entry entry : entries(open(folder.resolve(NAME)))) {
                saved += RunFiles.countIn(folder.resolve(entry.folder()), entry.forks(), entry.iterations());
            }
            long measured = results.points().stream()
                    .mapToLong(point -> point.runs().size())
                    .sum();
            return saved < measured
                    ? Optional.of("some runs could not be saved in " + folder + "; free some space, and run it again")
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.of(Text.reason(e));
        }
    }

    public static boolean isPointFolder(Path folder) {
        return POINT_FOLDER.matcher(String.valueOf(folder.getFileName())).matches() && Files.isDirectory(folder);
    }

    /** Lists every point that has a run in a sweep's folder, without reading its index. A point is named after its folder. */
    public static List<Entry> recover(Path folder) {
        List<Entry> entries = new ArrayList<>();
        for (String name : namesIn(folder)) {
            if (!isPointFolder(folder.resolve(name))) {
                continue;
            }
            int forks = 0;
            int iterations = 0;
            for (String file : namesIn(folder.resolve(name))) {
                Matcher run = RUN_FILE.matcher(file);
                if (run.matches()) {
                    forks = Math.max(forks, Integer.parseInt(run.group(1)));
                    iterations = Math.max(iterations, Integer.parseInt(run.group(2)));
                }
            }
            if (forks > 0) {
                entries.add(new Entry(name, name, Map.of(), forks, iterations, null));
            }
        }
        return entries;
    }

    private static List<String> namesIn(Path folder) {
        return Stream.of(Objects.requireNonNullElse(
                        folder.toAbsolutePath().toFile().list(), new String[0]))
                .sorted()
                .toList();
    }

    /** Whether a point's folder still records the environment of its runs. Without that record they cannot be mixed with new runs. */
    public static boolean recordsEnvironment(Path pointFolder) throws IOException {
        return Files.exists(pointFolder.resolve(ENVIRONMENT)) && RunFiles.isWholeJson(pointFolder.resolve(ENVIRONMENT));
    }

    /** Records the environment of a point's runs, or throws if the folder has runs from a different environment. */
    public static void requireSameEnvironment(Path pointFolder, String point, Map<String, String> now)
            throws IOException {
        Path file = pointFolder.resolve(ENVIRONMENT);
        String[] runs = pointFolder.toFile().list((parent, name) -> name.startsWith("fork-"));
        if (runs == null || runs.length == 0) {
            Json.save(
                    file, Json.document(ENVIRONMENT_KIND, StoredFormat.VERSION).with("environment", now));
            return;
        }
        Map<String, String> before = JsonFields.load(file)
                .ofKind(ENVIRONMENT_KIND, StoredFormat.VERSION)
                .texts("environment");
        String changes = Text.join(
                "; ",
                Copies.differingKeys(before, now),
                key -> key + " was " + Json.excerpt(before.get(key)) + " and is now " + Json.excerpt(now.get(key)));
        if (!changes.isEmpty()) {
            throw new IllegalStateException(
                    pointFolder.getParent() + " holds runs of " + point + " that cannot be mixed with new ones: "
                            + changes + ". Use another folder, or start this one afresh (--afresh, or afresh())");
        }
    }

    /** Locks a sweep's index until the returned lock is closed or this process ends. */
    public static Closeable lock(Path index) {
        Path folder = index.resolveSibling("");
        try {
            return tryLock(index).orElseThrow(() -> new IOException("another sweep is writing there"));
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "out is " + folder + ", which cannot be used: " + Text.reason(e) + "; choose another folder", e);
        }
    }

    /** Locks any result file, or returns empty if the file is already locked. */
    public static Optional<Closeable> tryLock(Path file) throws IOException {
        return lockFile(
                Folders.create(file.resolveSibling("")).toRealPath().resolve("." + file.getFileName() + ".lock"));
    }

    /** Keeps one channel for each lock file, because closing any channel to a file releases all of this process's locks on that file. */
    private static synchronized Optional<Closeable> lockFile(Path file) throws IOException {
        FileChannel kept = LOCK_FILES.get(file);
        FileChannel channel =
                kept != null ? kept : FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        LOCK_FILES.put(file, channel);
        try {
            if (channel.tryLock() == null) {
                unlock(file);
                return Optional.empty();
            }
            return Optional.of(() -> unlock(file));
        } catch (OverlappingFileLockException heldInThisProcess) {
            return Optional.empty();
        } catch (IOException e) {
            unlock(file);
            throw e;
        }
    }

    private static synchronized void unlock(Path file) throws IOException {
        IOUtils.close(LOCK_FILES.remove(file));
    }
}
