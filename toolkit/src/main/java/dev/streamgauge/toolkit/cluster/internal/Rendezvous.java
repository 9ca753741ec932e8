package dev.streamgauge.toolkit.cluster.internal;

import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.toolkit.imported.internal.ResultFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * How load shards agree on a start through their folder. Each keeps rewriting a file of its own while it is ready. Shard 0
 * waits until it has seen every one change, which a file left by a dead process never does, and then names the time.
 */
public final class Rendezvous {
    private static final Duration POLL = Duration.ofMillis(200);

    /** Time for the others to see the file, even over a network, and to connect. */
    private static final Duration LEAD = Duration.ofSeconds(5);

    private final Path folder;
    private final Shard shard;
    private final Duration timeout;
    private final BooleanSupplier cancelled;
    private final String ticket = UUID.randomUUID().toString();
    private final Map<Integer, String> firstSeen = new HashMap<>();
    private final Map<Integer, String> ready = new TreeMap<>();

    public Rendezvous(Path out, Shard shard, Duration timeout, BooleanSupplier cancelled) {
        this.folder = out.resolve(ResultFiles.SHARDS);
        this.shard = shard;
        this.timeout = timeout;
        this.cancelled = cancelled;
    }

    /** Returns the start. If it is cancelled, the time is one that the run, being cancelled too, never reaches. */
    public Instant await() {
        long begun = System.nanoTime();
        try {
            try {
                for (long beat = 0; !cancelled.getAsBoolean(); beat++, Waits.sleep(POLL)) {
                    AtomicFile.writeText(readyFile(shard.index()), ticket + " " + beat);
                    Optional<Instant> start = shard.index() == 0 ? lead() : follow();
                    if (start.isPresent()) {
                        return start.get();
                    }
                    if (System.nanoTime() - begun > timeout.toNanos()) {
                        throw timedOut();
                    }
                }
                return Instant.now().plus(Duration.ofDays(1));
            } finally {
                Files.deleteIfExists(readyFile(shard.index()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot agree on a start in " + folder + ": " + Text.reason(e) + "; use --start-at", e);
        }
    }

    private IllegalStateException timedOut() {
        List<Integer> late = IntStream.range(0, shard.count())
                .boxed()
                .filter(index -> !ready.containsKey(index))
                .toList();
        return new IllegalStateException(
                "Shard " + shard + " waited " + Text.time(timeout.toNanos()) + " in " + folder + " for "
                        + (shard.index() == 0 ? "the shards " + late : "shard 0 to name the start")
                        + ", and sent no measured request. All must run at once and share that folder; --shard-timeout waits longer");
    }

    private Optional<Instant> lead() throws IOException {
        for (int index = 0; index < shard.count(); index++) {
            String now = read(readyFile(index));
            if (now.isEmpty()) {
                ready.remove(index);
            } else if (!now.equals(Objects.requireNonNullElse(firstSeen.putIfAbsent(index, now), now))) {
                ready.put(index, now.replaceFirst(" .*", ""));
            }
        }
        if (ready.size() < shard.count()) {
            return Optional.empty();
        }
        Instant start = Instant.now().plus(LEAD);
        AtomicFile.writeText(folder.resolve("start"), start + " " + String.join(" ", ready.values()));
        return Optional.of(start);
    }

    private Optional<Instant> follow() throws IOException {
        return Optional.of(read(folder.resolve("start")))
                .filter(start -> start.contains(ticket))
                .map(start -> Instant.parse(start.replaceFirst(" .*", "")));
    }

    /**
     * How far the folder's clock is ahead of this machine's. Where a file server stamps the files, that shows the
     * machines' differences.
     */
    public double clockOffsetMillis() {
        Path probe = folder.resolve("." + ticket);
        try {
            Folders.create(folder);
            Duration quickest = Duration.ofDays(1);
            Duration offset = Duration.ZERO;
            for (int attempt = 0; attempt < 5; attempt++) {
                Instant before = Instant.now();
                Files.createFile(probe);
                Duration took = Duration.between(before, Instant.now());
                Instant stamped = Files.getLastModifiedTime(probe).toInstant();
                Files.delete(probe);
                // Whole seconds say nothing of milliseconds.
                if (took.compareTo(quickest) < 0 && stamped.isAfter(stamped.truncatedTo(ChronoUnit.SECONDS))) {
                    quickest = took;
                    offset = Duration.between(before.plus(took.dividedBy(2)), stamped);
                }
            }
            return offset.toNanos() / 1e6;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write in " + folder + ": " + Text.reason(e), e);
        }
    }

    private Path readyFile(int index) {
        return folder.resolve(new Shard(index, shard.count()).fileStem() + ".ready");
    }

    /** Listing the folder makes a network file system forget that the file was not there. */
    private String read(Path file) {
        folder.toFile().list();
        try {
            return Files.readString(file);
        } catch (IOException notThereYet) {
            return "";
        }
    }
}
