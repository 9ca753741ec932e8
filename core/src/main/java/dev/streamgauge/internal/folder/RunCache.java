package dev.streamgauge.internal.folder;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.Interner;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.store.RunFileReader;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/**
 * Bounds the memory of many stored runs. The first stay whole, and the rest keep only their figures, and read their
 * file again when their samples are asked for.
 */
public final class RunCache {
    /** A request with its sorted latencies takes about 300 bytes, and the runs may fill an eighth of the heap. */
    private static final int HEAP_BYTES_A_ROW = 300 * 8;

    /** A run's histogram of gaps and its slices weigh about as much as this many requests. */
    private static final int ROWS_A_RUN = 100;

    private final Interner names = new Interner();
    private long rowsLeft;

    public RunCache() {
        this(Runtime.getRuntime().maxMemory() / HEAP_BYTES_A_ROW);
    }

    public RunCache(long rows) {
        this.rowsLeft = rows;
    }

    public Summary keep(Summary run, Path file) {
        if (!(run instanceof MeasuredRun measured) || !Files.isRegularFile(file)) {
            return run;
        }
        rowsLeft -= ROWS_A_RUN + measured.requests().size();
        Instant startedAt = measured.startedAt();
        return rowsLeft >= 0 ? run : measured.withSamplesOnDisk(() -> samplesOf(file, startedAt), names);
    }

    private static Window samplesOf(Path file, Instant startedAt) {
        try {
            RunResult run = RunFileReader.read(file);
            if (!run.startedAt().equals(startedAt)) {
                throw new IOException(file + " now holds another run");
            }
            return ((MeasuredRun) run).window();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    Text.reason(e) + ". A large sweep's samples stay on disk, so load its folder again", e);
        }
    }
}
