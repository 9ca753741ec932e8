package dev.streamgauge.internal.folder;

import dev.streamgauge.internal.measure.Interner;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.store.RunFileReader;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Limits the memory that a sweep's runs take. The first runs stay in memory whole. Later runs keep only their scores, and read their files
 * again when their samples are needed.
 */
public final class RunCache {
    /** A request with its sorted latencies takes about 300 bytes, and the runs may fill an eighth of the heap. */
    private static final int HEAP_BYTES_PER_REQUEST = 300 * 8;

    /** A run's histogram of gaps and its slices take about as much memory as this many requests. */
    private static final int RUN_OVERHEAD_IN_REQUESTS = 100;

    /** Reading this many rows takes about a second. Later files are read without theirs, whatever room the heap has. */
    private static final int MAX_ROWS_READ_IN_ADVANCE = 50_000;

    private final Interner names = new Interner();
    private long rowsRead;
    private long requestsLeft;

    public RunCache() {
        this(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_REQUEST);
    }

    public RunCache(long maxRequests) {
        this.requestsLeft = maxRequests;
    }

    /** Loads a run as {@link RunFiles#load} does, and keeps it. */
    public Optional<Summary> load(Path file) throws IOException {
        if (requestsLeft < 0 || rowsRead > MAX_ROWS_READ_IN_ADVANCE) {
            Optional<MeasuredRun> run = RunFileReader.readWithoutSamples(file, names);
            if (run.isPresent()) {
                return Optional.of(run.get());
            }
        }
        Optional<Summary> run = RunFiles.load(file);
        if (run.orElse(null) instanceof MeasuredRun measured) {
            rowsRead += measured.rowCount();
        }
        return run.map(loaded -> keep(loaded, file));
    }

    /** Returns a run that is in this file, which may have left its samples there. */
    public Summary keep(Summary run, Path file) {
        if (!(run instanceof MeasuredRun measured) || !Files.isRegularFile(file)) {
            return run;
        }
        requestsLeft -= RUN_OVERHEAD_IN_REQUESTS + measured.rowCount();
        if (requestsLeft >= 0) {
            return run;
        }
        Instant startedAt = measured.startedAt();
        Supplier<Map<String, Samples>> latencies =
                RunFileReader.readWithoutSamples(file, names).isPresent()
                        ? () -> RunFileReader.latenciesIn(file, startedAt)
                        : Map::of;
        return MeasuredRun.onDisk(
                measured.data(),
                measured.precomputed(),
                latencies,
                () -> RunFileReader.samplesIn(file, startedAt),
                names);
    }
}
