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
 * Lets the shards of a load agree on a start time through their shared folder. Each shard keeps rewriting its own file
 * while it is ready. Shard 0 waits until it has seen every file change, which a file left by a dead process never does,
 * and then publishes the time. This class also measures how far this machine's clock is from the one that stamps the
 * folder's files.
 */
public final class Rendezvous {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    /** The start is this far ahead, so that the other shards can see the file, even over a network, and can connect. */
    private static final Duration START_DELAY = Duration.ofSeconds(5);

    private final Path folder;
    private final Shard shard;
    private final Duration timeout;
    private final BooleanSupplier cancelled;
    private final String processToken = UUID.randomUUID().toString();
    private final Map<Integer, String> firstSeen = new HashMap<>();
    private final Map<Integer, String> ready = new TreeMap<>();

    public Rendezvous(Path out, Shard shard, Duration timeout, BooleanSupplier cancelled) {
        this.folder = out.resolve(ResultFiles.SHARDS);
        this.shard = shard;
        this.timeout = timeout;
        this.cancelled = cancelled;
    }

    /**
     * Waits for the other shards and returns the start time. After a cancellation it returns a time far ahead, which
     * the cancelled run never reaches.
     */
    public Instant await() {
        long begun = System.nanoTime();
        try {
            try {
                for (long heartbeat = 0; !cancelled.getAsBoolean(); heartbeat++, Waits.sleep(POLL_INTERVAL)) {
                    AtomicFile.writeText(readyFile(shard.index()), processToken + " " + heartbeat);
                    Optional<Instant> start = shard.index() == 0 ? announceStart() : readStart();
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

    private Optional<Instant> announceStart() throws IOException {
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
        Instant start = Instant.now().plus(START_DELAY);
        AtomicFile.writeText(folder.resolve("start"), start + " " + String.join(" ", ready.values()));
        return Optional.of(start);
    }

    private Optional<Instant> readStart() throws IOException {
        String start = read(folder.resolve("start"));
        if (!start.contains(processToken)) {
            return Optional.empty();
        }
        return Optional.of(Instant.parse(start.replaceFirst(" .*", "")));
    }

    /**
     * Returns how far the clock that stamps the folder's files is ahead of this machine's. If a file server stamps
     * them, the shards' offsets show how their clocks differ.
     */
    public double clockOffsetMillis() {
        Path probe = folder.resolve("." + processToken);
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
                // A file system that stamps only whole seconds is too coarse to measure an offset.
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

    /**
     * Returns the file's text, or an empty string. The folder is listed first, because a network file system may have
     * cached that the file is absent.
     */
    private String read(Path file) {
        folder.toFile().list();
        try {
            return Files.readString(file);
        } catch (IOException notThereYet) {
            return "";
        }
    }
}
