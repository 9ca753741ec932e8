package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.RecordFormat.Draft;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.WorkloadException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import java.util.PriorityQueue;
import org.apache.commons.rng.UniformRandomProvider;

/**
 * Gives {@link FilePrompts} a file's records in a seeded order without holding the whole file in memory. Each record
 * gets a random key, and one pass over the file keeps a page of the lowest keys that have not been given yet. Another
 * pass follows only if the run uses that page up.
 */
final class RecordSampler {
    private static final long PAGE_BYTES = 48L << 20;
    private static final Comparator<Keyed> BY_KEY = Comparator.comparingLong(Keyed::key);

    private final Path file;
    private final RecordFormat format;
    private final int outputTokens;
    private final boolean shuffled;
    private final long seed;
    private final long pageRecords;
    private final SkippedRecords skipped = new SkippedRecords();
    private final Deque<Keyed> page = new ArrayDeque<>();
    private long lowestKeyLeft;
    private boolean lastPage;

    RecordSampler(Path file, RecordFormat format, int outputTokens, boolean shuffled, Dataset.Context context) {
        this.file = file;
        this.format = format;
        this.outputTokens = outputTokens;
        this.shuffled = shuffled;
        this.seed = context.seed();
        // Length limits drop about a third of ShareGPT, so the page holds spare records.
        this.pageRecords = 3L * context.count().orElse(Integer.MAX_VALUE) + 100;
        readPage(skipped);
    }

    SkippedRecords skipped() {
        return skipped;
    }

    Optional<Draft> next() {
        if (page.isEmpty() && !lastPage) {
            readPage(new SkippedRecords());
        }
        return Optional.ofNullable(page.poll()).map(Keyed::draft);
    }

    private void readPage(SkippedRecords skippedInPass) {
        if (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file) && lowestKeyLeft > 0) {
            throw new WorkloadException(file + " is a pipe and cannot be read again; save it to a file");
        }
        Pass pass = new Pass(skippedInPass);
        try {
            format.forEachRecord(file, pass::take);
        } catch (NoSuchFileException | AccessDeniedException e) {
            throw new WorkloadException("Cannot read the dataset " + file + ": " + Text.reason(e), e);
        } catch (IOException e) {
            String problem = e instanceof EOFException ? "the file is cut short" : Json.problem(e);
            throw new WorkloadException(file + ": " + problem + ". This format has " + format.example(), e);
        }
        pass.kept.stream().sorted(BY_KEY).forEach(page::add);
        lowestKeyLeft = pass.keyLimit;
        lastPage = pass.keyLimit == Long.MAX_VALUE;
    }

    private final class Pass {
        final PriorityQueue<Keyed> kept = new PriorityQueue<>(BY_KEY.reversed());
        long keyLimit = Long.MAX_VALUE;

        private final UniformRandomProvider keys = Seeds.generator(seed);
        private final SkippedRecords skippedInPass;
        private long number;
        private long bytes;

        Pass(SkippedRecords skippedInPass) {
            this.skippedInPass = skippedInPass;
        }

        void take(JsonFields record) throws IOException {
            Optional<Draft> draft = format.read(record, outputTokens, skippedInPass);
            long key = shuffled ? keys.nextLong() >>> 2 : ++number;
            if (draft.isPresent() && key >= lowestKeyLeft && key < keyLimit) {
                kept.add(new Keyed(key, draft.get()));
                bytes += draft.get().bytesHeld();
                while (kept.size() > pageRecords || (bytes > PAGE_BYTES && kept.size() > 1)) {
                    Keyed dropped = kept.remove();
                    bytes -= dropped.draft().bytesHeld();
                    keyLimit = dropped.key();
                }
            }
        }
    }

    private record Keyed(long key, Draft draft) {}
}
