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
 * Limits the memory that a sweep's runs take. The first runs stay in memory whole. Later runs keep only their scores, and read their files
 * again when their samples are needed.
 */
public final class RunCache {
    /** A request with its sorted latencies takes about 300 bytes, and the runs may fill an eighth of the heap. */
    private static final int HEAP_BYTES_PER_REQUEST = 300 * 8;

    /** A run's histogram of gaps and its slices take about as much memory as this many requests. */
    private static final int RUN_OVERHEAD_IN_REQUESTS = 100;

    private final Interner names = new Interner();
    private long requestsLeft;

    public RunCache() {
        this(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_REQUEST);
    }

    public RunCache(long maxRequests) {
        this.requestsLeft = maxRequests;
    }

    public Summary keep(Summary run, Path file) {
        if (!(run instanceof MeasuredRun measured) || !Files.isRegularFile(file)) {
            return run;
        }
        requestsLeft -= RUN_OVERHEAD_IN_REQUESTS + measured.requests().size();
        Instant startedAt = measured.startedAt();
        return requestsLeft >= 0 ? run : measured.withSamplesOnDisk(() -> samplesOf(file, startedAt), names);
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
