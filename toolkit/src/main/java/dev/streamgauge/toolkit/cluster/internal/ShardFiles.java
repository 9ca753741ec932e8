package dev.streamgauge.toolkit.cluster.internal;

import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.store.Journal;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out which shard this process is, from {@code --shard} or the scheduler's variables, and names, locks and lists
 * the shards' result files. It also gives all shards of a load the same salt for their generated text.
 */
public final class ShardFiles {
    private static final Pattern FLAG = Pattern.compile("(auto|\\d{1,6})(?:/(\\d{1,6}))?");

    private ShardFiles() {}

    /** Parses {@code I/N}, {@code auto}, or {@code auto/N}, which is for a scheduler that does not give the count. */
    public static Shard parse(String flag, Function<String, Optional<String>> variables) {
        Matcher parts = FLAG.matcher(flag);
        if (!parts.matches() || (parts.group(2) == null && !parts.group(1).equals("auto"))) {
            throw SettingValues.bad("--shard", flag, "use I/N with I from 0, such as 0/4, or auto");
        }
        Optional<Integer> stated = Optional.ofNullable(parts.group(2)).map(Integer::valueOf);
        Function<String, Optional<Integer>> number = name ->
                variables.apply(name).filter(value -> value.matches("\\d{1,6}")).map(Integer::valueOf);
        Supplier<Shard> given = () -> new Shard(Integer.parseInt(parts.group(1)), stated.orElseThrow());
        return SettingValues.named(
                "--shard", parts.group(1).equals("auto") ? () -> fromScheduler(stated, number) : given);
    }

    private static Shard fromScheduler(Optional<Integer> stated, Function<String, Optional<Integer>> number) {
        Optional<Integer> task = number.apply("SLURM_ARRAY_TASK_ID");
        if (task.isPresent()) {
            return stated.isPresent() ? new Shard(task.get(), stated.get()) : wholeArray(task.get(), number);
        }
        Optional<Integer> pod = number.apply("JOB_COMPLETION_INDEX");
        if (pod.isPresent() && stated.isEmpty()) {
            throw new IllegalArgumentException(
                    "Kubernetes does not tell a pod how many there are; use auto/N, with the job's completions as N");
        }
        Optional<Integer> index = pod.or(() -> number.apply("SLURM_PROCID"));
        Optional<Integer> count = stated.or(() -> number.apply("SLURM_NTASKS"));
        if (index.isEmpty() || count.isEmpty()) {
            throw new IllegalArgumentException(
                    "auto found neither SLURM_ARRAY_TASK_ID, SLURM_PROCID with SLURM_NTASKS, nor JOB_COMPLETION_INDEX; use I/N");
        }
        return new Shard(index.get(), count.get());
    }

    private static Shard wholeArray(int task, Function<String, Optional<Integer>> number) {
        int first = number.apply("SLURM_ARRAY_TASK_MIN").orElse(0);
        int count = number.apply("SLURM_ARRAY_TASK_COUNT").orElse(0);
        if (count == 0 || number.apply("SLURM_ARRAY_TASK_MAX").orElse(first + count - 1) != first + count - 1) {
            throw new IllegalArgumentException(
                    "the job array has gaps, or no SLURM_ARRAY_TASK_COUNT; use auto/N, and task ids from 0 as the shards");
        }
        return new Shard(task - first, count);
    }

    public static Path fileOf(Path out, Shard shard) {
        return out.resolve(ResultFiles.SHARDS).resolve(shard.fileStem() + ".json");
    }

    /**
     * Locks a shard, so that no second process sends the same share of the load. The lock lasts until it is closed or
     * this process ends.
     */
    public static Closeable claim(Path out, Shard shard) throws IOException {
        Path file = fileOf(out, shard);
        Closeable lock;
        try {
            lock = SweepIndex.tryLock(file)
                    .orElseThrow(
                            () -> new IllegalArgumentException(
                                    "Shard " + shard + " of the load in " + out
                                            + " is already running, and a second would add to the load; give each process a shard of its own"));
        } catch (IOException noLocks) {
            // Some network file systems have no locks. A shard that ran twice is then detected when it is saved.
            lock = () -> {};
        }
        if (Files.exists(file)) {
            lock.close();
            throw new IllegalArgumentException(
                    file + " is from an earlier load, and one shard is never run again by itself; use another --out");
        }
        return lock;
    }

    /**
     * Lists the shard files under any name, since a shard is identified by its content. Journals are included, because
     * a shard that was killed leaves only its journal.
     */
    public static List<Path> in(Path out) throws IOException {
        if (!Files.isDirectory(out.resolve(ResultFiles.SHARDS))) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(out.resolve(ResultFiles.SHARDS))) {
            return files.filter(file -> file.getFileName().toString().matches("[^.].*\\.(json|journal)")
                            && !Journal.isSuperseded(file))
                    .sorted(Comparator.<Path>comparingInt(
                                    file -> file.toString().length())
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();
        }
    }

    static Shard recordedIn(Path file, @Nullable Object shard) throws IOException {
        try {
            return parse(String.valueOf(shard), name -> Optional.empty());
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " does not say which shard it is", e);
        }
    }

    /** Returns a number that is the same for all shards of the load in this folder, and differs from that of any earlier load. */
    public static long textSaltIn(Path out) throws IOException {
        Path file = Folders.create(out.resolve(ResultFiles.SHARDS)).resolve(".first-shard");
        try {
            Files.createFile(file);
        } catch (FileAlreadyExistsException anotherShardWasFirst) {
            // The time at which that shard made the file serves as well.
        }
        return Files.getLastModifiedTime(file).to(TimeUnit.SECONDS);
    }
}
